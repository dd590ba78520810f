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
  const suspectMarks = suspects.map(({ step, why }, rank): Mark => {
    return { kind: "suspect", step, label: `suspect ${rank + 1}`, tone: "accent", note: why };
  });
  const gravity = ({ severity }: Hit) => severities.indexOf(severity);
  const hitMarks = hits.toSorted((a, b) => gravity(a) - gravity(b) || a.step - b.step)
    .map(({ step, motif, severity, note }): Mark => {
      return { kind: "hit", step, label: motif, tone: severityTones[severity], note };
    });
  const annotationMarks = annotations.map(({ step, motif, hit, note = "" }): Mark => {
    return {
      kind: "annotation",
      step,
      label: `annotated ${hit ? "as" : "as not"} ${motif}`,
      tone: "good",
      note,
    };
  });
  return [...suspectMarks, ...hitMarks, ...annotationMarks];
}
