import { unescape } from "node:querystring";
import type { Metadata } from "../../model/trajectory.ts";

/** What an agent says about a call, in headers that are for Hindcast alone. */
export interface Labels {
  agent?: string;
  run?: string;
  task?: string;
  metadata?: Metadata;
}

/** These are never sent upstream. */
export const LABEL_HEADERS: readonly string[] = [
  "x-hindcast-agent",
  "x-tensile-agent",
  "x-hindcast-run",
  "x-hindcast-task",
  "x-hindcast-meta",
];

/** `a=1,b=two%20words;property`, as W3C baggage is written. A member with no `=` is passed over. */
function parseBaggage(header = ""): Metadata | undefined {
  const pairs = header.split(",").flatMap((member) => {
    const [, name, value] = /^([^=;]+)=([^;]*)/.exec(member.trim()) ?? [];
    return name ? [[unescape(name.trim()), unescape(value.trim())]] : [];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/** `headers` has lower-case names. */
export function readLabels(headers: Record<string, string>): Labels {
  return {
    agent: headers["x-hindcast-agent"] || headers["x-tensile-agent"] || undefined,
    run: headers["x-hindcast-run"] || undefined,
    task: headers["x-hindcast-task"] || undefined,
    metadata: parseBaggage(headers["x-hindcast-meta"]),
  };
}
