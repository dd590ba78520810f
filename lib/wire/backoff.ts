const FIRST_DELAY_MS = 500;
/** A server that asks for a longer wait has run out of quota; waiting would look like a hang. */
const LONGEST_WAIT_MS = 120_000;

const MAX_ATTEMPTS = 4;

function requestedWait(headers: Headers | undefined): number | undefined {
  const [milliseconds, after] = [headers?.get("retry-after-ms"), headers?.get("retry-after")];
  if (milliseconds && Number(milliseconds) >= 0) return Number(milliseconds);
  if (!after) return undefined;
  const wait = Number(after) >= 0 ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** How long to wait after a failed attempt, counted from 1; undefined if trying again would not help. */
export function retryDelay(
  attempt: number,
  status: number | undefined,
  headers?: Headers,
  attempts = MAX_ATTEMPTS,
): number | undefined {
  const isTemporary = status === undefined || status === 408 || status === 429 ||
    (status >= 500 && status !== 501);
  if (!isTemporary || attempt >= attempts) return undefined;
  const wait = requestedWait(headers) ?? FIRST_DELAY_MS * 2 ** (attempt - 1) * (0.75 + Math.random() / 2);
  return wait <= LONGEST_WAIT_MS ? wait : undefined;
}
