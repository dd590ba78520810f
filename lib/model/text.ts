/** The start of a text on one line. It ends between words and with "…", by which a redactor knows a cut secret. */
export function excerpt(text: string, limit = 160): string {
  const start = text.trimStart();
  const line = start.slice(0, limit * 8).replace(/\s+/g, " ").trimEnd();
  if (line.length <= limit && start.length <= limit * 8) return line;
  const room = Math.min(limit - 1, line.length);
  let end = room;
  // A password can hold any punctuation, so a word is all of ASCII between spaces or JSON's quotes.
  while (end > 0 && /[!#-~]/.test(line[end - 1])) end--;
  // A path keeps its whole folders, or a long one would vanish.
  if (/^[.~]{0,2}\/\w{1,16}\//.test(line.slice(end, room))) end = line.lastIndexOf("/", room - 1) + 1;
  return `${line.slice(0, end).trimEnd().toWellFormed()}…`;
}

/** A number with its noun: `1 run`, `1,200 runs`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${groupDigits(amount)} ${amount === 1 ? noun : plural}`;
}

/** `1200` as `1,200`. `toLocaleString` would cost a small command its locale data. */
export function groupDigits(amount: number): string {
  return String(Math.round(amount)).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** Tokens for each UTF-16 unit beyond ASCII, as OpenAI's `o200k_base` counts prose. */
function tokensFor(unit: number): number {
  if (unit >= 0x400 && unit < 0x530) return 0.28; // Cyrillic
  if (unit >= 0x370 && unit < 0x1000) return 0.38; // Greek, Hebrew, Arabic, the scripts of India, and Thai
  return 0.7; // Chinese, Japanese, Korean, accents and symbols
}

/** A token for every four ASCII characters, which is within a tenth on code and prose, and more for other scripts. */
export function estimateTokens(text: string): number {
  let tokens = text.length / 4;
  for (let at = text.search(/[\u0080-\uffff]/); at >= 0 && at < text.length; at++) {
    const unit = text.charCodeAt(at);
    if (unit > 0x7f) tokens += tokensFor(unit) - 1 / 4;
  }
  return Math.ceil(tokens);
}

/** A UTF-16 code unit as JSON's `\u` escape. */
export function spelledOut(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** A pattern that matches just this text. Not `RegExp.escape`, which the recorder would miss on Node 22. */
export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}

/** Output without the lines of a JavaScript or Java stack, which come last and say nothing of what went wrong. */
export function withoutFrames(output: string): string {
  return output.replace(/\n[ \t]+at [^\n]*:\d+\)?(?=\s*$)/gm, "");
}

/** The text as one word of a POSIX shell's command. */
export function shellWord(text: string): string {
  return /^[\w./:][\w./:#@%+=~,-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
