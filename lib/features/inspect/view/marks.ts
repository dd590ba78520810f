import type { Lead } from "../../diagnose/lead.ts";
import type { Hit } from "../../../model/motif.ts";
import { severities } from "../../../model/severity.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { Label, Tone } from "../../../render/spans.ts";
import { motifName } from "../../common/motif_name.ts";
import { severityTones } from "../../scan/view.ts";

/** What has been said about a run's steps. */
export interface Remarks {
  hits?: Hit[];
  outcome?: Trajectory["outcome"];
  /** The likeliest causes of its failure, best first. */
  suspects?: Pick<Lead, "step" | "why">[];
  annotations?: { step: number; motif: string; hit: boolean; note?: string }[];
}

export type MarkedRun = Trajectory & Remarks;

/** A remark of any kind, as the views of a run draw it. */
export interface Mark {
  kind: "hit" | "suspect" | "annotation";
  step: number;
  label: Label;
  tone: Tone;
  note: string;
}

/** Suspects by rank unless the run passed, then hits from the gravest down, then annotations. */
export function marksOf({ hits = [], suspects = [], annotations = [], outcome }: Remarks): Mark[] {
  const gravity = ({ severity }: Hit) => severities.indexOf(severity);
  const gravestFirst = hits.toSorted((a, b) => gravity(a) - gravity(b) || a.step - b.step);
  const marks: Mark[] = [];
  for (const [rank, { step, why }] of outcome?.success ? [] : suspects.entries()) {
    marks.push({ kind: "suspect", step, label: `suspect ${rank + 1}`, tone: "accent", note: why });
  }
  for (const { step, motif, severity, note } of gravestFirst) {
    marks.push({ kind: "hit", step, label: motifName(motif), tone: severityTones[severity], note });
  }
  for (const { step, motif, hit, note = "" } of annotations) {
    const label = motifName(motif, `annotated ${hit ? "as" : "as not"} `);
    marks.push({ kind: "annotation", step, label, tone: hit ? "bad" : "muted", note });
  }
  return marks;
}
