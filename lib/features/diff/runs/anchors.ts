const MULTIPLIER = 0x01000193;

/** Where each passage of `length` items starts, by its rolling hash; -1 for one that occurs twice. */
function passages(items: Int32Array, length: number): Map<number, number> {
  const starts = new Map<number, number>();
  let leaving = 1;
  for (let round = 0; round < length; round++) leaving = Math.imul(leaving, MULTIPLIER);
  for (let at = 0, hash = 0; at < items.length; at++) {
    hash = (Math.imul(hash, MULTIPLIER) + items[at]) | 0;
    if (at >= length) hash = (hash - Math.imul(items[at - length], leaving)) | 0;
    if (at >= length - 1) starts.set(hash, starts.has(hash) ? -1 : at - length + 1);
  }
  return starts;
}

/** The longest subsequence of the matches, which rise in `before`, that rises in `after` too. */
function longestRising(matches: [number, number][]): [number, number][] {
  const tails: number[] = [];
  const previous = matches.map(([, position], at) => {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (matches[tails[middle]][1] < position) low = middle + 1;
      else high = middle;
    }
    tails[low] = at;
    return low ? tails[low - 1] : -1;
  });
  const rising = [];
  for (let at = tails.at(-1) ?? -1; at >= 0; at = previous[at]) rising.push(matches[at]);
  return rising.reverse();
}

/** Positions that surely belong together, in order: the middles of passages that each sequence has once. */
export function anchorsBetween(before: Int32Array, after: Int32Array, length: number): [number, number][] {
  const inAfter = passages(after, length);
  const matches: [number, number][] = [];
  const middle = length >> 1;
  for (const [hash, start] of passages(before, length)) {
    const other = inAfter.get(hash) ?? -1;
    if (start < 0 || other < 0) continue;
    let equal = 0;
    while (equal < length && before[start + equal] === after[other + equal]) equal++;
    if (equal === length) matches.push([start + middle, other + middle]);
  }
  return longestRising(matches);
}
