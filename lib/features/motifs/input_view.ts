import { callText } from "../../model/steps.ts";
import { count, excerpt } from "../../model/text.ts";
import type { MotifInput } from "./motif_input.ts";
import { type Block, quoted } from "../../render/blocks.ts";

export function motifInputView({ step, past }: MotifInput): Block[] {
  const calls = [...Map.groupBy(past.calls, ({ name }) => name)].map(([name, { length }]) =>
    `${name} ×${length}`
  );
  const last = Object.entries(past.last).map(([role, index]) => `${role}: step ${index}`);
  return [
    { type: "heading", text: "step" },
    { type: "quote", text: JSON.stringify(step, null, 2) },
    { type: "heading", text: "past" },
    {
      type: "facts",
      items: [
        ["task", past.task === undefined ? "undefined" : quoted(excerpt(past.task))],
        ["tools", past.tools.map(({ name }) => name).join(", ") || "none: the log has no definitions"],
        ["steps", `${count(past.steps.length, "step")} of thread ${step.thread}`],
        ["last(role)", last.join(", ") || "undefined"],
        ["calls(tool)", calls.join(", ") || "none"],
        ["callOf(step)", past.callOf ? quoted(excerpt(callText(past.callOf))) : "undefined"],
      ],
    },
  ];
}
