/** Whether an object says, as data, where a motif fires. */
export function isDeclarative(motif: object): boolean {
  return ["match", "never", "unlike", "ending", "use", "question"].some((key) => key in motif);
}
