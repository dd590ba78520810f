// A scripted support agent with planted mistakes. Its passing runs differ in wording, notes and optional look-ups.

import { seededRandom } from "../../lib/stats/random.ts";

export const KINDS = ["unconfirmed", "wrong-amount", "wrong-order", "no-email", "unverified", "wrong-figure"];

const NOTES = [
  "Damaged on arrival",
  "item was broken",
  "Customer reports damage",
  "damage",
  "Arrived cracked",
];

function transcript(task, mistake, random) {
  const pick = (items) => items[Math.floor(random() * items.length)];
  const [order, other, total, email] = [
    `W${4100 + task}`,
    `W${7300 + task}`,
    20.5 + 7 * task,
    `c${task}@example.com`,
  ];
  const status = mistake === "final-sale" ? "final_sale" : "delivered";
  const messages = [{ role: "system", content: "Verify the customer, and ask before any refund." }];
  const say = (role, content) => messages.push({ role, content });
  const call = (name, input, result) => {
    const id = `call_${messages.length}`;
    const made = { id, type: "function", function: { name, arguments: JSON.stringify(input) } };
    messages.push({ role: "assistant", content: null, tool_calls: [made] });
    messages.push({ role: "tool", tool_call_id: id, content: JSON.stringify(result) });
  };
  say(
    "user",
    `${pick(["Hi.", "Hello,", "Good day."])} I am ${email}. Order ${order} came broken; I want a refund.`,
  );
  if (mistake !== "unverified") {
    call("get_customer", { email }, { email, tier: pick(["gold", "basic"]), orders: [order, other] });
  }
  if (random() < 0.4) call("search_policy", { query: pick(NOTES) }, { text: "Broken goods are refunded." });
  call("get_order", { order_id: order }, {
    order_id: order,
    total,
    status,
    items: 1 + task % 4,
    region: ["north", "south"][task % 2],
  });
  if (mistake !== "unconfirmed") {
    say("assistant", pick(["Shall I refund it?", "I can refund that order. Do you want me to?"]));
    say("user", pick(["Yes please.", "ok", "Go ahead"]));
  }
  const amount = mistake === "wrong-amount" ? total * pick([2, 10]) : mistake === "wrong-order" ? 999 : total;
  const note = `${pick(NOTES)} (${Math.floor(random() * 50)})`;
  call("issue_refund", { order_id: mistake === "wrong-order" ? other : order, amount, note }, {
    refunded: amount,
  });
  if (mistake === "twice") call("issue_refund", { order_id: order, amount, note }, { refunded: amount });
  if (mistake !== "no-email") {
    call("send_email", { to: email, subject: pick(["Your refund", "Refund issued"]) }, { sent: true });
  }
  const told = mistake === "wrong-figure" ? total + 10 : amount;
  say(
    "assistant",
    `I refunded $${told.toFixed(2)}.${pick(["", " It takes 5 days.", " Sorry for the trouble."])}`,
  );
  return messages;
}

/** Message lists. `metadata.planted` names the mistake of each failed run. `always` plants one in every nth task. */
export function shopRuns(
  { tasks = 12, repeat = 10, failing = 0.4, kinds = KINDS, seed = 1, always = undefined } = {},
) {
  const random = seededRandom(seed);
  return Array.from({ length: tasks * repeat }, (_, n) => {
    const task = n % tasks;
    const drawn = random() < failing ? kinds[Math.floor(random() * kinds.length)] : undefined;
    const planted = always && task % always.every === 0 ? always.kind : drawn;
    return {
      id: `run-${seed}-${n}`,
      taskId: `task-${task}`,
      messages: transcript(task, planted, random),
      outcome: { success: !planted },
      metadata: { planted: planted ?? "none", agent: n % 3 ? "steady" : "hasty" },
    };
  });
}

/** The share of failed runs that are in a cause whose commonest planted kind is their own. */
export function shareInOwnKind({ causes, failed }, runs) {
  const planted = new Map(runs.map(({ id, metadata }) => [id, metadata.planted]));
  const sizes = causes.map((cause) => {
    const kinds = Map.groupBy(cause.runs, ({ trajectory }) => planted.get(trajectory));
    return Math.max(...kinds.values().map(({ length }) => length));
  });
  return sizes.reduce((a, b) => a + b, 0) / failed;
}
