import { callText } from "../../model/steps.ts";
import { count, excerpt } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { createdView } from "../common/created_view.ts";
import { motifErrorBlocks, severityTones } from "../scan/view.ts";
import type { ListedMotif, MotifList } from "./listing.ts";
import type { MotifInput } from "./motif_input.ts";

function motifListView({ motifs, errors }: MotifList): Block[] {
  const severityText = ({ enabled, severity }: ListedMotif) =>
    enabled ? toned(severityTones[severity], severity) : toned("muted", "off");
  const own = motifs.filter(({ path }) => path).length;
  return [
    block.text(`${count(motifs.length - own, "bundled motif")}, and ${own} of this project's own.`),
    block.tableOf(motifs, [
      { title: "motif", fit: "keep", cell: ({ name }) => name },
      { title: "severity", fit: "keep", cell: severityText },
      { title: "from", fit: "drop", cell: ({ path }) => path ? "project" : "bundled" },
      { title: "annotated", align: "right", fit: "drop", cell: ({ annotations }) => `${annotations || ""}` },
      { title: "description", fit: "wrap", cell: ({ description }) => description },
    ]),
    ...motifErrorBlocks(errors),
  ];
}

function motifInputView({ step, past }: MotifInput): Block[] {
  const calls = [...Map.groupBy(past.calls, ({ name }) => name)].map(([name, { length }]) =>
    `${name} ×${length}`
  );
  const last = Object.entries(past.last).map(([role, index]) => `${role}: step ${index}`);
  return [
    block.heading("step"),
    { type: "quote", text: JSON.stringify(step, null, 2) },
    block.heading("past"),
    block.facts({
      task: past.task === undefined ? "undefined" : quoted(excerpt(past.task)),
      tools: past.tools.map(({ name }) => name).join(", ") || "none: the log has no definitions",
      steps: `${count(past.steps.length, "step")} of thread ${step.thread}`,
      "last(role)": last.join(", ") || "undefined",
      "calls(tool)": calls.join(", ") || "none",
      "callOf(step)": past.callOf ? quoted(excerpt(callText(past.callOf))) : "undefined",
    }),
  ];
}

export const views = { motifs: motifListView, "motif-input": motifInputView, created: createdView };
