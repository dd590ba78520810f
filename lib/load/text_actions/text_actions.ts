// Turns actions that a model wrote as text into calls, and the harness's answers into results. Steps keep their numbers.

import { resultsOf } from "../../model/steps.ts";
import type { Step, ToolCall } from "../../model/trajectory.ts";
import { namedTag, type Syntax, SYNTAXES } from "./syntaxes.ts";

/** How a harness says that it ran nothing, because of the reply's form. */
const REJECTION =
  /^(Please always provide EXACTLY ONE action|Format error|\[ERROR\] You did not use a tool|Invalid Format|Your output was not formatted correctly)/i;

const isFrom = (role: Step["role"]) => (step: Step) => step.role === role;

/** Each reply of a thread, with the messages between it and the next. */
function* turnsOf(thread: readonly Step[]): Generator<[reply: Step, answers: Step[]]> {
  for (let at = 0; at < thread.length;) {
    const reply = thread[at++];
    if (reply.role !== "assistant") continue;
    const answers: Step[] = [];
    for (; at < thread.length && thread[at].role !== "assistant"; at++) {
      if (thread[at].role === "user" || thread[at].role === "tool") answers.push(thread[at]);
    }
    yield [reply, answers];
  }
}

function isResult({ role, text }: Step, syntax: Syntax): boolean {
  return role === "tool" || syntax.result.test(text.trimStart());
}

function askedSyntax(thread: readonly Step[]): Syntax | undefined {
  const prompts = thread.slice(0, Math.max(0, thread.findIndex(isFrom("assistant"))));
  return SYNTAXES.find(({ prompt }) => prompt && prompts.some(({ text }) => prompt.test(text)));
}

function callsIn(reply: string, syntax: Syntax): ToolCall[] {
  return syntax.read(reply).map((action) => ({ id: "", ...action, inText: true }));
}

function makeResults(answers: Step[]): void {
  for (const answer of answers.filter(isFrom("user"))) {
    answer.role = "tool";
    delete answer.injected;
    delete answer.name;
  }
}

/**
 * Text that only looks like an action, such as a command suggested to a person, must stay text. So a syntax counts
 * once the harness has answered it with a result, or if the prompt asks for it.
 */
function readThread(thread: readonly Step[], hasOwnCalls: boolean): void {
  let known = hasOwnCalls ? undefined : askedSyntax(thread);
  for (const [reply, answers] of turnsOf(thread)) {
    const [first] = answers;
    if (reply.toolCalls.length > 0) {
      if (first?.role !== "user" || answers.some(isFrom("tool"))) continue;
      // Cline and others answer the API's own calls with plain text too.
      const results = answers.filter((answer) => SYNTAXES.some((syntax) => isResult(answer, syntax)));
      makeResults(results.slice(0, reply.toolCalls.length));
    } else if (first?.role === "user" && REJECTION.test(first.text)) {
      if (known) first.injected = true;
    } else if (!hasOwnCalls && !first?.toolCallId) {
      const answered = first ? SYNTAXES.filter((syntax) => isResult(first, syntax)) : [];
      const syntax = (known ? [known, ...answered] : answered).find(({ read }) =>
        read(reply.text).length > 0
      );
      if (!syntax) continue;
      known = syntax;
      reply.toolCalls = callsIn(reply.text, syntax);
      if (!answers.some(isFrom("tool"))) makeResults(answers.slice(0, reply.toolCalls.length));
    }
  }
}

export function readTextActions(steps: readonly Step[]): void {
  const makesCalls = ({ toolCalls }: Step) => toolCalls.length > 0;
  // A log that records calls records them all, where one capture can hold agents of both kinds.
  const recordsCalls = steps.some((step) => makesCalls(step) && !step.call);
  if (recordsCalls && !steps.some(isFrom("user"))) return;
  for (const thread of Map.groupBy(steps, ({ thread }) => thread).values()) {
    readThread(thread, recordsCalls || thread.some(makesCalls));
  }
}

const NEXT_RESULT =
  /(?<=<\/tool_response>\s{0,9})(?=<tool_response>)|(?<=\n)(?=\[[a-z_]+ for '.{0,500}'\] Result:)/;

export function opensWithResult(text: string): boolean {
  return text.startsWith("<tool_response>") || (text[0] === "[" && namedTag.result.test(text));
}

/** One message can hold the results of several actions. Each becomes a message, and together they are its text. */
export function withResultsApart<Said extends { role: string; text?: string }>(message: Said): Said[] {
  const { role, text = "" } = message;
  if ((role !== "user" && role !== "tool") || "toolCallId" in message || !opensWithResult(text)) {
    return [message];
  }
  return text.split(NEXT_RESULT).map((text, at, all) => ({
    ...message,
    text,
    isNewlyRead: at < all.length - 1,
  }));
}

/** The steps as the model saw them: an action is only text, and its result is the user's message. */
export function withActionsAsText(steps: readonly Step[]): readonly Step[] {
  const isInText = ({ inText }: ToolCall) => inText;
  if (!steps.some(({ toolCalls }) => toolCalls.some(isInText))) return steps;
  const results = new Set(
    resultsOf(steps).entries().flatMap(([call, result]) => call.inText ? [result] : []),
  );
  return steps.map((step) => {
    if (!results.has(step)) return step.toolCalls.some(isInText) ? { ...step, toolCalls: [] } : step;
    const { toolCallId: _id, name: _name, error: _error, ...message } = step;
    return { ...message, role: "user" };
  });
}

/** The actions in another reply to a run's agent, in the syntax that its own replies use. */
export function actionsLike(steps: readonly Step[], reply: string): ToolCall[] {
  const example = steps.find(({ toolCalls }) => toolCalls[0]?.inText);
  const syntax = example &&
    SYNTAXES.find(({ read }) => read(example.text)[0]?.name === example.toolCalls[0].name);
  return syntax ? callsIn(reply, syntax) : [];
}

/** How many replies the harness answered with a result, though no action could be read in them. */
export function unreadActions(steps: readonly Step[]): number {
  if (!steps.some(({ role, toolCalls }) => role === "assistant" && toolCalls.length === 0)) return 0;
  const turns = Map.groupBy(steps, ({ thread }) => thread).values().flatMap(turnsOf);
  return turns.filter(([reply, [first]]) =>
    reply.toolCalls.length === 0 && first && !first.toolCallId && !first.injected &&
    SYNTAXES.some((syntax) => isResult(first, syntax))
  ).toArray().length;
}
