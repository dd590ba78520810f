/** JSON that stays one line for `node:readline`, which also ends lines at Unicode's two separators. */
export function jsonLine(value: unknown): string {
  return JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}
