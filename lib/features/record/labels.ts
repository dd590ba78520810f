/** What an agent says about a call, in headers that are for Hindcast alone. */
export interface Labels {
  agent?: string;
  run?: string;
  task?: string;
}

/** These are never sent upstream. */
export const LABEL_HEADERS: readonly string[] = [
  "x-hindcast-agent",
  "x-tensile-agent",
  "x-hindcast-run",
  "x-hindcast-task",
];

/** `headers` has lower-case names. */
export function readLabels(headers: Record<string, string>): Labels {
  return {
    agent: headers["x-hindcast-agent"] || headers["x-tensile-agent"] || undefined,
    run: headers["x-hindcast-run"] || undefined,
    task: headers["x-hindcast-task"] || undefined,
  };
}
