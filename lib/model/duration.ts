export const MILLISECONDS_IN: Readonly<Record<string, number>> = {
  ms: 1,
  s: 1000,
  m: 60_000,
  h: 3_600_000,
  d: 86_400_000,
  w: 604_800_000,
};

const DURATION = /^(\d*\.?\d+) *(?:(ms|s|m|h|d|w)(?:ec|in|our|ay|eek)?s?)?$/;

/** Reads a length of time such as `30s` or `2 days`. A bare number counts only if `bareUnit` gives its unit. */
export function millisecondsOf(text: string, bareUnit?: string): number | undefined {
  const [, amount, unit = bareUnit] = DURATION.exec(text.trim()) ?? [];
  return amount && unit ? Number(amount) * MILLISECONDS_IN[unit] : undefined;
}
