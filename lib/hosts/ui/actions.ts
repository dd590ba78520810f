// All that the UI writes: annotations and outcomes.

import { annotate, removeAnnotation } from "../../features/annotations/annotations.ts";
import { labelRuns } from "../../features/label/label.ts";
import { HindcastError } from "../../model/error.ts";
import { annotationNames } from "./annotations.ts";
import type { PageRequest } from "./page_request.ts";
import { causeNamed } from "./pages/causes.ts";

type Form = Partial<Record<string, string>>;

/** A motif can also be named by a path, which a request must never get to choose. */
async function motifIn(request: PageRequest, { motif = "", cause, in: within = "" }: Form) {
  if (cause) {
    const { motif } = await causeNamed(request, cause, within);
    return motif.use ?? motif;
  }
  if ((await annotationNames(request)).includes(motif)) return motif;
  throw new HindcastError(`There is no motif ${motif}.`);
}

/** `was` names the motif of the saved annotation that the form was opened on. */
export async function saveAnnotation(request: PageRequest, form: Form, address: string, number: string) {
  const { library, runs } = request;
  const opened = await library.read(runs, await runs.at(address));
  const [{ index }, { run }] = [opened.step(form.at ?? "", number)!, opened];
  const { hit, note, was, removal } = form;
  if (!removal) {
    const options = { ...runs.call, hit: hit !== "no", note: note?.trim() || undefined };
    await annotate(run, index, await motifIn(request, form), options);
  }
  if (was && (removal || was !== form.motif)) {
    await removeAnnotation(run, index, await motifIn(request, { motif: was }), runs.call);
  }
  library.announce();
}

export async function saveOutcome({ library, runs }: PageRequest, { outcome }: Form, address: string) {
  const member = await runs.at(address);
  const [set, taskId] = [runs.set.with([member]), member.label?.taskId];
  if (outcome === "passed" || outcome === "failed") {
    await labelRuns(set, { success: outcome === "passed" }, runs.call);
  } else if (outcome === "none") {
    // The set's lost labels are of other runs, and a label is removed whole.
    await labelRuns(await library.read(runs, member).then(({ run }) => run), null, runs.call);
    if (taskId) await labelRuns(set, { taskId }, runs.call);
  } else throw new HindcastError("An outcome is passed, failed or none.");
  await library.look();
}
