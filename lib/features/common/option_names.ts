// This file imports no package, so that the recorder can use it.

function editDistance(a: string, b: string): number {
  let row = [...Array(b.length + 1).keys()];
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      next.push(Math.min(next[j] + 1, row[j + 1] + 1, row[j] + Number(a[i] !== b[j])));
    }
    row = next;
  }
  return row[b.length];
}

/** Says that an option does not exist, and which of the `known` ones was probably meant. */
export function unknownOption(name: string, known: string[]): string {
  const plain = (text: string) => text.toLowerCase().replace(/[\W_]/g, "");
  const distanceTo = (option: string) => editDistance(plain(name), plain(option));
  const negated = known.find((option) => plain(name) === `no${plain(option)}`);
  const [closest] = known.filter((option) => distanceTo(option) <= (name.length > 3 ? 2 : 1))
    .sort((a, b) => distanceTo(a) - distanceTo(b));
  const meant = negated ? `${negated}: false` : closest;
  const advice = meant ? `Did you mean ${meant}?` : `The options are ${known.join(", ")}.`;
  return `There is no option ${JSON.stringify(name)}. ${advice}`;
}

/** Options without those that are null or undefined, which both mean "not set". */
export function withoutUnset(options: object): Record<string, unknown> {
  return Object.fromEntries(Object.entries(options).filter(([, value]) => (value ?? null) !== null));
}
