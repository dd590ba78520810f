// Where things stand in the usual lines of a Claude Code log, which it writes key for key the same.

export const ENVELOPE = /^\{"parentUuid":(?:null|"[^"]*"),"isSidechain":/;
export const MAIN_ENVELOPE = /^\{"parentUuid":(?:null|"[^"]*"),"isSidechain":false,/;
// The same, in versions that put the folder, session and version before the message.
export const OLD_ENVELOPE = /^\{"parentUuid":(?:null|"[^"]*"),"isSidechain":\w+,"userType":/;
export const OLD_MAIN_ENVELOPE = /^\{"parentUuid":(?:null|"[^"]*"),"isSidechain":false,"userType":/;

/** Neither is a step, except for an attachment of what the user typed meanwhile. */
export const NOTICE = /^\{[^{]*?"(?:type":"system",|attachment":\{"type":"(?!queued_command))/;
export const SNAPSHOT = /^\{"type":"file-history-snapshot",/;
export const NOT_IN_SNAPSHOT = /(?:parentUuid|leafUuid|sessionId)":/;
/** Settings and titles, to the end of the line. */
export const SETTING =
  /^\{"type":"(?:mode|permission-mode|atis-latch|api-request-route|tools-used|last-prompt|queue-operation)"(?:,"\w+":(?:"[^"\\]*"|\[[^{\]]*\])){0,8}\}$/;
/** The start of a second copy of what was sent to the model or to a tool. */
export const COPY = /\{"type":"(?:api-request(?:-blob|-shape)?|call-started)","sessionId":"/y;
/** Every line has one of these, so a second one shows a line that was written onto a torn one. */
export const OWNER = /(?:session|message)Id":"/g;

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

/** The brace that closes a reply's message, known by what follows it. */
export const MESSAGE_END =
  /\}(?=,"(?:requestId"|apiBlockIndex"|type":"assistant"|thinkingD|toolInputStreamMs"|wireToolInputs"|serverClassifierRequest"))/g;

/** The last fields of a line. None is a flag that is set, and no line that is written onto a torn one fits. */
const LAST_FIELDS = /(?:,"\w+":(?:"[^"]*"|\d+|null|\{[^{}]*\})){0,32}\}$/.source;

// These three hold the line's id and time.
export const REPLY_END = new RegExp(
  /"type":"assistant","uuid":"([\w-]+)","timestamp":"([\w:.-]+)"/.source + LAST_FIELDS,
  "g",
);
/** In older versions it follows the message at once, which spares a search. */
export const OLD_REPLY_END =
  /\},(?:"requestId":"[\w-]*",)?"type":"assistant","uuid":"([\w-]+)","timestamp":"([\w:.-]+)"\}$/g;
export const RESULT_END =
  /(?<="\}|"is_error":false\})\]\},"uuid":"([\w-]+)","timestamp":"([\w:.-]+)"(?:,"|\}$)/y;

/** Newer versions end a line with the folder, session and version. */
export const TRAILING_FOLDER = new RegExp(`,"cwd":"[^"]*"${LAST_FIELDS}`, "y");
/** How a line ends that was copied into a branch of its session. */
export const BRANCHED = /(?<="message)Uuid":"[\w-]+"\}\}$/y;

/** The data of an image, which no step keeps, up to its opening quote. */
export const IMAGE_DATA = /(?:"type":"base64",(?:"media_type":"[\w/]+",)?"data"|"file":\{"base64"):"/g;
