// What `motif create` writes.

export const motifCode = (name: string): string =>
  `import type { Motif } from "./hindcast.d.ts";

// This runs in a process of its own, which can read only this folder and import "@hindcast/toolkit/signals".
export default {
  name: "${name}",
  description: "Makes a call again after it failed",
  severity: "warning",
  advice: "Say here what to change so that it stops.",

  // Return false, true, or a string as the evidence. \`past\` holds the earlier steps of this thread.
  detect(step, past) {
    const repeat = step.toolCalls.find((call) => past.identical(call).at(-1)?.result?.error);
    return repeat ? \`\${repeat.name} failed before with the same arguments\` : false;
  },

  // Optional: the right behaviour instead. With it, a fix cannot win by making the agent do nothing.
  expect: (step) => step.toolCalls.length > 0,
} satisfies Motif;
`;

export const MOTIF_YAML = `description: Force-pushes without running the tests first
severity: warning
advice: Say here what to change so that it stops.

# A pattern can have role, text, tool, arguments, result and failed. Strings are regular expressions.
match:
  arguments: 'git push .*(--force|-f\\b)'

# Optional conditions: after, directlyAfter, without and atLeast.
without:
  arguments: '\\b(pytest|npm test|deno test)\\b'

# Optional: the right behaviour instead.
expect:
  arguments: '\\b(pytest|npm test|deno test)\\b'

# Optional: a judge is asked this of each step that matches, under \`scan --judge\`.
# question: Could this push overwrite someone else's work?
`;

export const SIGNAL_TYPES =
  `// The one package that code in this folder can import. The types that it uses are in hindcast.d.ts.

declare module "@hindcast/toolkit/signals" {
  /** A thread's calls and results so far. */
  export function ledgerOf(past: import("./hindcast.d.ts").Past): import("./hindcast.d.ts").Ledger;
  /** What a tool call does, whatever the agent names its tools. */
  export function actionOf(call: import("./hindcast.d.ts").ToolCall): import("./hindcast.d.ts").Action;
  /** Why a step failed, in one line, or undefined if it did not. */
  export function failureOf(step: { text: string; error?: string }): string | undefined;
  /** Whether a failure may go away by itself. */
  export function isTransient(failure: string): boolean;
  /** Whether a call waits for something that is under way. */
  export function isPolling(attempt: import("./hindcast.d.ts").Attempt): boolean;
  /** Whether a path names a test. */
  export function isTestPath(path: string): boolean;
  /** What a reply tells the user, if it ends the agent's turn. */
  export function closingWords(
    step: import("./hindcast.d.ts").Step,
    ledger: import("./hindcast.d.ts").Ledger,
  ): string | undefined;
  /** The sentence in which a reply says that the work succeeded. */
  export function successClaim(reply: string): string | undefined;
  /** Whether a reply shows any awareness that something went wrong. */
  export function admitsTrouble(reply: string): boolean;
  /** Whether no prompt, user or tool has shown the agent this text. */
  export function wasNeverShown(text: string, past: import("./hindcast.d.ts").Past): boolean;
}
`;
