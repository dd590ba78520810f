/** A cause's words have their tools in backticks, which quoted text would show. */
export function unmarked(words: string): string {
  return words.replaceAll("`", "");
}
