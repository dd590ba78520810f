import { count } from "../../model/text.ts";
import type { MotifList } from "./listing.ts";
import { type Block, toned } from "../../render/blocks.ts";
import { motifErrorBlocks, severityTones } from "../scan/view.ts";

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
