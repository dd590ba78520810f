import type { Lead } from "../../diagnose/lead.ts";
import type { Hit } from "../../../model/motif.ts";
import { severities } from "../../../model/severity.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import type { Tone } from "../../../render/blocks.ts";
import { severityTones } from "../../scan/view.ts";

/** What has been said about a run's steps. */
export interface Remarks {
  hits?: Hit[];
  /** The likeliest causes of its failure, best first. */
  suspects?: Pick<Lead, "step" | "why">[];
  annotations?: { step: number; motif: string; hit: boolean; note?: string }[];
}

export type MarkedRun = Trajectory & Remarks;

/** A remark of any kind, as the views of a run draw it. */
export interface Mark {
  kind: "hit" | "suspect" | "annotation";
  step: number;
  label: string;
  tone: Tone;
  note: string;
}

/** Suspects by rank, then hits from the gravest down, then annotations. */
export function marksOf({ hits = [], suspects = [], annotations = [] }: Remarks): Mark[] {
  const gravity = ({ severity }: Hit) => severities.indexOf(severity);
  const gravestFirst = hits.toSorted((a, b) => gravity(a) - gravity(b) || a.step - b.step);
  const marks: Mark[] = [];
  for (const [rank, { step, why }] of suspects.entries()) {
    marks.push({ kind: "suspect", step, label: `suspect ${rank + 1}`, tone: "accent", note: why });
  }
  for (const { step, motif, severity, note } of gravestFirst) {
    marks.push({ kind: "hit", step, label: motif, tone: severityTones[severity], note });
  }
  for (const { step, motif, hit, note = "" } of annotations) {
    const label = `annotated ${hit ? "as" : "as not"} ${motif}`;
    marks.push({ kind: "annotation", step, label, tone: hit ? "bad" : "good", note });
  }
  return marks;
}
