import { callText } from "../../model/steps.ts";
import { count, excerpt } from "../../model/text.ts";
import { type Block, quoted, toned } from "../../render/blocks.ts";
import { createdView } from "../common/created_view.ts";
import { motifErrorBlocks, severityTones } from "../scan/view.ts";
import type { MotifList } from "./listing.ts";
import type { MotifInput } from "./motif_input.ts";

export function motifListView({ motifs, errors }: MotifList): Block[] {
  const own = motifs.filter(({ path }) => path).length;
  return [
    {
      type: "text",
      text: `${count(motifs.length - own, "bundled motif")}, and ${own} of this project's own.`,
    },
    {
      type: "table",
      columns: [
        { title: "motif", fit: "keep" },
        { title: "severity", fit: "keep" },
        { title: "from", fit: "drop" },
        { title: "annotated", align: "right", fit: "drop" },
        { title: "description", fit: "wrap" },
      ],
      rows: motifs.map(({ name, severity, enabled, path, annotations, description }) => [
        name,
        enabled ? toned(severityTones[severity], severity) : toned("muted", "off"),
        path ? "project" : "bundled",
        annotations ? String(annotations) : "",
        description,
      ]),
    },
    ...motifErrorBlocks(errors),
  ];
}

function motifInputView({ step, past }: MotifInput): Block[] {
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

export const views = { motifs: motifListView, "motif-input": motifInputView, created: createdView };
