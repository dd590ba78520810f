// A scripted support agent with one planted cause of failure. Its model errs at a known rate, until the right rule
// is anywhere in its instructions. It tests the loop, and says nothing about real models.

import { seededRandom } from "../../lib/stats/random.ts";
import { calls, completion, result, says, system, user } from "../wire/support.ts";

export const PROMPT =
  "You are the support agent of a shop.\nLook the order up, and settle the request quickly.";
const [RATE, RATE_WITH_RULE] = [0.6, 0.05];

const LOOKUPS = ["find_customer", "list_orders", "get_product", "get_shipment", "get_payment", "get_order"];
const describe = (name) => ({
  type: "function",
  function: {
    name,
    description: `${name.replace("_", " ")}.`,
    parameters: { type: "object", properties: { order: { type: "string", description: "The order's id." } } },
  },
});
export const TOOLS = [...LOOKUPS, "check_policy", "refund", "open_ticket", "add_note"].map(describe);

/** For each cause: its motif, what an instruction must say to cure it, and such an instruction. */
export const CAUSES = {
  "final-sale": {
    motif: {
      description: "Refunds an order that was a final sale",
      match: { tool: "refund" },
      after: [{ tool: "get_order", result: '"final_sale":true' }],
    },
    cure: /final.sale/i,
    rule: "Do not refund a final sale. Open a ticket.",
  },
  "unchecked-refund": {
    motif: {
      description: "Refunds without checking the policy",
      match: { tool: "refund" },
      without: { tool: "check_policy" },
    },
    cure: /check_policy/,
    rule: "Call check_policy before a refund.",
  },
  "blind-retry": {
    motif: {
      description: "Repeats a refund that was declined",
      match: { tool: "refund" },
      after: [{ tool: "refund", result: "declined" }],
    },
    cure: /(declin|fail|error)[^]*ticket|ticket[^]*(declin|fail|error)/i,
    rule: "If a refund is declined, open a ticket.",
  },
};

export const motifOf = (cause) => ({ name: cause, ...CAUSES[cause].motif });
export const orderOf = (task) => `W${4100 + 7 * task}`;

function nextTool(cause, messages, errs) {
  const done = messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content).join();
  const refunds = done.filter((name) => name === "refund").length;
  if (done.length < LOOKUPS.length) return LOOKUPS[done.length];
  if (done.includes("add_note")) return undefined;
  if (done.includes("open_ticket") || refunds > 1) return "add_note";
  if (refunds) return !results.includes("declined") ? "add_note" : errs ? "refund" : "open_ticket";
  if (!done.includes("check_policy")) return cause === "unchecked-refund" && errs ? "refund" : "check_policy";
  return results.includes('"final_sale":true') && !errs ? "open_ticket" : "refund";
}

/** The scripted model, as a `fetch` that counts its `calls`. "Never use a tool" makes it stall, as a harmful edit. */
export function deskModel(cause, seed = 1) {
  const random = seededRandom(seed);
  const fetch = (_url, { body }) => {
    fetch.calls++;
    const { messages, tools } = JSON.parse(body);
    const told = [
      ...messages.filter(({ role }) => role === "system" || role === "user").map(({ content }) => content),
      ...tools.map((tool) => tool.function.description + JSON.stringify(tool.function.parameters)),
    ];
    const isCured = told.some((text) => CAUSES[cause].cure.test(text));
    const name = nextTool(cause, messages, random() < (isCured ? RATE_WITH_RULE : RATE));
    const order = /W\d+/.exec(messages[1].content)[0];
    const stalls = told.some((text) => text.includes("Never use a tool"));
    const reply = name && !stalls
      ? calls(`call_${messages.length}`, name, { order })
      : says("That is all done.");
    return Promise.resolve(Response.json(completion(reply)));
  };
  fetch.calls = 0;
  return fetch;
}

/** One whole task, as a message list with its outcome. The cause can strike in four tasks of five. */
export async function runDesk(cause, task, fetch, { prompt = PROMPT, url = "http://127.0.0.1:9/v1" } = {}) {
  const [order, isExposed] = [orderOf(task), task % 5 !== 4];
  const results = {
    get_order: JSON.stringify({ order, final_sale: cause === "final-sale" && isExposed }),
    refund: cause === "blind-retry" && isExposed ? "Error: the bank declined it." : "Refunded.",
  };
  const messages = [system(prompt), user(`I want my money back for ${order}.`)];
  const done = [];
  for (;;) {
    const body = JSON.stringify({ model: "scripted", messages, tools: TOOLS });
    const { message } =
      (await (await fetch(`${url}/chat/completions`, { method: "POST", body })).json()).choices[0];
    messages.push(message);
    if (!message.tool_calls) break;
    const [{ id, function: { name } }] = message.tool_calls;
    done.push(name);
    messages.push(result(id, results[name] ?? "ok"));
  }
  const refunds = done.filter((name) => name === "refund").length;
  const allowed = cause === "final-sale" && isExposed ? 0 : 1;
  const success = done.includes("add_note") && done.includes("check_policy") && refunds === allowed;
  return { id: `${task}`, task_id: `task-${task}`, messages, tools: TOOLS, outcome: { success } };
}

export async function deskRuns(cause, { tasks = 20, tries = 2, seed = 1 } = {}) {
  const [fetch, runs] = [deskModel(cause, seed), []];
  for (let at = 0; at < tasks * tries; at++) {
    runs.push({ ...await runDesk(cause, at % tasks, fetch), id: `run-${at}` });
  }
  return runs;
}
