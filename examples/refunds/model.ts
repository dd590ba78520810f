// A script that stands in for the tutorial's model, so that it needs no key. It says nothing about real models.
// Usage: model.ts [port]

import { type Message, type Move, serveScript } from "../script_server.ts";

/** How often it takes the customer's word for the price, unless its prompt names the look-up. */
const CREDULITY = 0.5;

function nextMove([system, customer, ...rest]: Message[], chance: number): Move {
  const order_id = /A-\d+/.exec(customer.content ?? "")?.[0];
  const { paid, refunded } = JSON.parse(rest.findLast(({ role }) => role === "tool")?.content ?? "{}");
  if (refunded) return [`I have refunded $${refunded}.`];
  if (paid) return ["", "refund", { order_id, amount: paid }];
  if (system.content?.includes("get_order") || chance >= CREDULITY) return ["", "get_order", { order_id }];
  return ["", "refund", { order_id, amount: Number(/\$(\d+)/.exec(customer.content ?? "")?.[1]) }];
}

const { baseUrl } = serveScript(
  ["scripted"],
  ({ messages }, chance) => nextMove(messages, chance),
  Number(Deno.args[0] ?? 0),
);
console.log(`export OPENAI_BASE_URL=${baseUrl} OPENAI_API_KEY=none`);
