// A step with no recorded request is written as an OpenAI chat request.

import { RunBuilder } from "../../../load/run_builder.ts";
import { asObjects, type JsonObject } from "../../../model/json.ts";
import type { Step, Tool, Trajectory } from "../../../model/trajectory.ts";
import { pastsBefore } from "../../../model/past.ts";
import { type Redactor, redactValue } from "../../../redact/redact.ts";
import { chatBody } from "../../../wire/chat_request.ts";
import { openaiChat } from "../../../wire/dialects.ts";
import { joinReplies } from "../../../wire/message.ts";
import { type EditableRequest, systemItemCount, systemOf, toolsOf } from "../../../wire/request.ts";
import { NotReplayable, type Site, type Supplied } from "./replayable.ts";

/** The agents behind these formats always have a system prompt and tools, whatever their logs show. */
const HARNESS =
  /^(claude-code|codex|gemini-cli|openhands|tau|opencode|copilot-cli|cursor|qwen-code|goose|pi$)/;
/** These always have a system prompt, but may write their commands as text. */
const PROMPTED = /^(atif|(mini-)?swe-agent|who-and-when|cline|aider)/;

function chatRequest(body: JsonObject): EditableRequest {
  return { dialect: openaiChat, url: "/chat/completions", body, text: JSON.stringify(body) };
}

/** The system prompt in force at a reply, and the steps between that and the reply. */
function conversationAt({ run, step }: Site): { system: string; tools: readonly Tool[]; messages: Step[] } {
  const past = pastsBefore(run, step.index).before(step);
  const steps = past.steps.filter(({ role, error, call }) => role !== "span" && !(call && error));
  const opening = steps.slice(0, systemItemCount(steps));
  const system = [...steps, step].findLast(({ changed }) => changed?.system !== undefined)?.changed?.system ??
    opening.filter(({ injected }) => !injected).map(({ text }) => text).join("\n");
  return { system, tools: past.tools, messages: steps.slice(opening.length) };
}

export function importedRequest(
  site: Site,
  supplied: Supplied,
  model: string | undefined,
  redact: Redactor,
): EditableRequest {
  const { run } = site;
  const logged = conversationAt(site);
  const { system = logged.system, tools = logged.tools } = supplied;
  const isHarness = HARNESS.test(run.format);
  const lacksSystem = !system && (isHarness || PROMPTED.test(run.format));
  const usedTools = isHarness ||
    run.steps.some(({ thread, toolCalls }) =>
      thread === site.step.thread && toolCalls.some(({ inText }) => !inText)
    );
  const lacking = [lacksSystem && "system prompt", usedTools && !tools.length && "tool definitions"]
    .filter(Boolean).join(" and ");
  if (!logged.messages.some(({ text }) => text)) {
    throw new NotReplayable(site, "the log has no message before it");
  }
  if (lacking) {
    const why = `this ${run.format} log lacks the agent's ${lacking}, so a replay would measure nothing`;
    const advice = 'Record the agent once with "hindcast run", and give that run as --like';
    throw new NotReplayable(site, `${why}. ${advice}`);
  }
  if (!model) throw new NotReplayable(site, "an imported step needs a model. Give --model provider:model");
  // A log may hold secrets, and the model that was named may be one that has never seen them.
  return chatRequest(redactValue(chatBody(model, system, logged.messages, tools), redact));
}

/** The system prompt and tools of a run's main agent: the one with the most replies, as side calls are short. */
export function suppliedBy(run: Trajectory): Supplied {
  const threads = Map.groupBy(run.steps.filter(({ role }) => role === "assistant"), ({ thread }) => thread);
  const agents = [...threads.values()].map((replies) => ({
    ...conversationAt({ run, step: replies[replies.length - 1] }),
    replies: replies.length,
  }));
  const [main] = agents.sort((a, b) =>
    Math.sign(b.tools.length) - Math.sign(a.tools.length) || b.replies - a.replies
  );
  return { system: main?.system || undefined, tools: main?.tools.length ? [...main.tools] : undefined };
}

/** A captured request as a chat request, for a provider that does not speak its dialect. */
export function asChatRequest(request: EditableRequest, model: string): EditableRequest {
  const { dialect, body } = request;
  const items = asObjects(dialect.items(body));
  const builder = new RunBuilder();
  builder.addAll(joinReplies(items.slice(systemItemCount(items)).flatMap(dialect.readItem)));
  const { steps } = builder.finish({ id: "", format: "" });
  return chatRequest(chatBody(model, systemOf(request), steps, toolsOf(request)));
}
