/** What `hint create` writes. */
export const hintCode = (name: string): string =>
  `import type { Fix } from "./hindcast.d.ts";

// This runs in a process of its own, which can read only this folder and import "@hindcast/toolkit/signals".
export default {
  name: "${name}",

  // Asked before each model call. \`past\` holds the steps of this thread so far.
  when: (past) => past.last()?.role === "tool" && past.last()?.error !== undefined,

  // Reaches the model as the user's last message. The agent never sees it.
  hint: "That call failed. Read the error, and find its cause before you try again.",
} satisfies Fix;
`;
