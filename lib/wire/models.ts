// What a model's name says about the requests that it accepts. An unknown name gets what is safe for any model.

/** A version as one number, such as 405 for `claude-opus-4-5-20251101` or `anthropic/claude-4.5-opus`. */
function versionIn(model: string, pattern: RegExp): number | undefined {
  const [, major, minor = 0] = pattern.exec(model) ?? [];
  return major === undefined ? undefined : 100 * Number(major) + Number(minor);
}

export function claudeVersion(model = ""): number | undefined {
  return versionIn(model, /claude-(?:[a-z]+-)?(\d)(?!\d)(?:[-.](\d{1,2})(?!\d))?/i);
}

/** Only for OpenAI's own names. A gateway's, such as `openai/gpt-5`, is served by the gateway's rules. */
export function gptVersion(model = ""): number | undefined {
  return versionIn(model, /^gpt-(\d)(?:\.(\d+))?/);
}

/** From 5.1 on, Claude refuses thinking that was signed over anything else than what now comes before it. */
export function checksSignedPrefix(model?: string): boolean {
  return (claudeVersion(model) ?? Infinity) >= 501;
}

export function isOpenaiReasoner(model = ""): boolean {
  return /^o\d/.test(model) || ((gptVersion(model) ?? 0) >= 500 && !model.includes("-chat"));
}

/** From GPT-5.4 on, chat takes tools only with reasoning off. Some models have no chat at all. */
export function needsResponsesApi(model: string, hasTools: boolean): boolean {
  return isOpenaiReasoner(model) &&
    (/-(pro|codex)\b/.test(model) || (hasTools && (gptVersion(model) ?? 0) >= 504));
}

/** Gemini 3 refuses a call of the current turn that has no thought signature. */
export function needsThoughtSignature(model: string): boolean {
  return /^(?:models\/|google\/)?gemini-(?:[3-9]|\w+-latest)/.test(model);
}

export function isMistral(model = ""): boolean {
  return /stral|[mp]ixtral/i.test(model);
}
