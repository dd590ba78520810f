/** Models change a quote's spacing, escapes and quotation marks. */
function withoutSpacing(text: string): string {
  return text.toLowerCase().replace(/\\[nt]?|[\s"'`“”‘’]/g, "");
}

/** A quote may be shortened with dots, but its parts keep their order, and are no stray letters. */
export function isQuoteOf(quote: string, text: string): boolean {
  const parts = quote.split(/\[?(?:\.{3}|…)\]?/).map(withoutSpacing).filter(Boolean);
  const whole = withoutSpacing(text);
  let end = 0;
  for (const part of parts) {
    const start = whole.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return parts.some((part) => part.length >= Math.min(parts.length + 1, whole.length));
}
