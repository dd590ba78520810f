// Where things stand in the usual lines of a Claude Code log, which it writes key for key the same.

export const ENVELOPE = /^\{"parentUuid":(?:null|"[^"]*"),"isSidechain":/;
export const MAIN_ENVELOPE = /^\{"parentUuid":(?:null|"[^"]*"),"isSidechain":false,/;
/** Neither is a step, except for an attachment of what the user typed meanwhile. */
export const NOTICE = /^\{[^{]*?"(?:type":"system",|attachment":\{"type":"(?!queued_command))/;
export const SNAPSHOT = /^\{"type":"file-history-snapshot",/;

// An envelope's fields hold no object, so the next `{` opens the message or the progress data. These start there.

/** Holds the model, the message's id, the model where it comes later, and the id of a call. */
export const REPLY_START =
  /(?<="message":)\{(?:"model":"([\w.:@/-]+)",)?"id":"([\w-]+)","type":"message","role":"assistant",(?:"model":"([\w.:@/-]+)",)?"content":\[(?=\{"type":"(?:text|thinking|tool_use","id":"([\w-]+))")/y;
export const RESULT_START =
  /(?<="type":"user","message":)\{"role":"user","content":\[(?=\{"tool_use_id":"[\w-]+","type":"tool_result","content":")/y;
export const PROGRESS = /(?<="type":"progress","data":)/y;

/** The rest of a reply's message in its commonest form. It holds the stop reason and five counts. */
export const USUAL_FACTS =
  /\],"stop_reason":(?:null|"(\w+)"),"stop_sequence":null,(?:"stop_details":null,)?"usage":\{"input_tokens":(\d+),"cache_creation_input_tokens":(\d+),"cache_read_input_tokens":(\d+),(?:"cache_creation":\{"ephemeral_5m_input_tokens":\d+,"ephemeral_1h_input_tokens":(\d+)\},)?"output_tokens":(\d+)(?:,"(?:service_tier|inference_geo|speed)":"\w*")*\}(?:,"(?:diagnostics|context_management)":null)*\}$/y;

// These two hold the line's id and time.
export const REPLY_END =
  /\},(?:"apiBlockIndex":\d+,)?(?:"requestId":"[\w-]*",)?"type":"assistant","uuid":"([\w-]+)","timestamp":"([\w:.-]+)"(?:,"\w+":(?:"[^"]*"|\d+))*\}$/g;
export const RESULT_END =
  /(?<="\}|"is_error":false\})\]\},"uuid":"([\w-]+)","timestamp":"([\w:.-]+)"(?:,"toolUseResult":|\}$)/y;

/** The data of an image, which no step keeps, up to its opening quote. */
export const IMAGE_DATA = /(?:"type":"base64",(?:"media_type":"[\w/]+",)?"data"|"file":\{"base64"):"/g;
