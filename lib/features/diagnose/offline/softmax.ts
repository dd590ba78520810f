/** Each row's share of the chance, from its weighted sum. */
export function chancesOf(rows: readonly number[][], weights: readonly number[]): number[] {
  let top = -Infinity;
  const sums = rows.map((row) => {
    let sum = 0;
    for (let at = 0; at < row.length; at++) sum += row[at] * weights[at];
    top = Math.max(top, sum);
    return sum;
  });
  const odds = sums.map((sum) => Math.exp(sum - top));
  const total = odds.reduce((sum, each) => sum + each, 0);
  return odds.map((each) => each / total);
}
