/** What one list of names has that the other lacks, as `added a, b; removed c`. Empty if only the order differs. */
export function listChange(before: readonly string[], after: readonly string[]): string {
  if (before.length === after.length && before.every((name, at) => name === after[at])) return "";
  const [old, now] = [new Set(before), new Set(after)];
  return Object.entries({ added: now.difference(old), removed: old.difference(now) })
    .filter(([, names]) => names.size)
    .map(([verb, names]) => `${verb} ${[...names].join(", ")}`)
    .join("; ");
}
