import { gzipSync } from "node:zlib";
import { ClaudeLog, smallSession } from "../catalog/claude_log.ts";

/** It has no known shape, so only a variable's name shows that it is a secret. */
export const password = "correct-horse-battery";

function refund(number) {
  const call = { name: "refund", arguments: JSON.stringify({ amount: number % 2 ? 400 : 40 }) };
  const messages = [
    { role: "user", content: "Refund my order." },
    { role: "assistant", tool_calls: [{ id: "1", type: "function", function: call }] },
    { role: "tool", tool_call_id: "1", content: "Done" },
  ];
  return {
    id: `refund-${number}`,
    metadata: { team: "One\u2028line" },
    messages,
    outcome: { success: number % 2 === 0 },
  };
}

function resumed(parent) {
  const log = new ClaudeLog("resumed", { at: "2025-11-02T10:00:00Z" });
  log.lines = parent.lines.map((line) => line.replaceAll('"sessionId":"parent"', '"sessionId":"resumed"'));
  log.parent = parent.parent;
  return log.user(`Log in with ${password}`).reply("msg_resumed", `Sorry, ${password} is wrong.`);
}

/** 24 runs: a session and one that resumes it, two with sub-agents, and 20 with outcomes and no times. */
export function sampleLogs() {
  const parent = smallSession("parent");
  const helper = (session, agentId) =>
    String(new ClaudeLog(session, { agentId }).user("Look").reply(`msg_${agentId}`, "Sorry."));
  return {
    "logs/a/parent.jsonl": String(parent),
    "logs/b/resumed.jsonl": String(resumed(parent)),
    "logs/c/old.jsonl.gz": gzipSync(String(smallSession("old", { at: "2025-10-31T23:59:58Z" }))),
    "logs/c/agent-1.jsonl": helper("old", "1"),
    "logs/d/new.jsonl": String(smallSession("new")),
    "logs/d/new/subagents/agent-2.jsonl": helper("new", "2"),
    "logs/d/.hidden/new.jsonl": "not a log",
    "logs/notes 100% +é.txt": "not a log",
    "logs/refunds.jsonl": Array.from({ length: 20 }, (_, number) => JSON.stringify(refund(number))).join(
      "\n",
    ),
  };
}
