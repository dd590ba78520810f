/** The reason that a suite records when a check fails with no output. */
export const SILENT_CHECK = "The check failed, and printed nothing.";

/** Quotes a check's reason, or is empty if the check gave none. */
export function checkSays(reason?: string): string {
  return reason && reason !== SILENT_CHECK ? `The check says: ${reason}` : "";
}
