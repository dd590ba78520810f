import { experiment, loadTrajectory } from "../../mod.ts";
import { seededRandom } from "../../lib/stats/random.ts";
import { refusalOf } from "../support/provider_rules.ts";
import { calls, completion, result, says, system, tool, user } from "../wire/support.ts";

export const tools = [tool("read"), tool("edit")];
export const [edit, read] = [calls("call_e", "edit"), calls("call_r", "read")];

const callsTool = (step, name) => step.toolCalls.some((call) => call.name === name);

export const blindEdit = {
  name: "blind-edit",
  description: "Edits before reading any file",
  detect: (step, past) => callsTool(step, "edit") && past.calls("read").length === 0,
  expect: (step) => callsTool(step, "read"),
};

export const promptFix = (name) => ({ name, system: (prompt) => `${prompt}\n[${name}]` });

/** An imported run whose step 2 is a blind edit. With `healthy`, two fine replies follow. */
export async function faultyRun(id = "run", { healthy = false } = {}) {
  const later = [result("call_e", "no such line"), read, result("call_r", "text"), says("I found the line.")];
  const messages = [system("You edit files."), user(`Fix ${id}.`), edit, ...healthy ? later : []];
  return { ...await loadTrajectory({ messages, tools }), id };
}

/** A scripted model as a `fetch`, with the providers' rules. `answer` gets the request's text, a random number, and the parsed request. */
export function scripted(answer, seed = 1) {
  const random = seededRandom(seed);
  const fetch = async (url, { body }) => {
    fetch.requests.push({ url, body });
    const message = refusalOf(url, body);
    if (message) return Response.json({ error: { message } }, { status: 400 });
    const reply = await answer(body, random(), JSON.parse(body));
    return reply instanceof Response ? reply : Response.json(completion(reply));
  };
  fetch.requests = [];
  return fetch;
}

/** Edits blindly at the control's rate, or at that of the fix whose name is in the request. */
export function atRates({ control, ...fixes }) {
  return (text, chance) => {
    const rate = Object.entries(fixes).find(([name]) => text.includes(`[${name}]`))?.[1] ?? control;
    return chance < rate ? edit : read;
  };
}

export function tryFixes(runs, names, fetch, options = {}) {
  const { motif = blindEdit, ...rest } = options;
  return experiment(runs, motif, {
    fixes: names.map(promptFix),
    model: "openai:scripted",
    fetch,
    save: false,
    seed: 1,
    ...rest,
  });
}
