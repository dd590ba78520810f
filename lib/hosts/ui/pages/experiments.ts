import { blocksOf } from "../../../features/common/display.ts";
import { citedSteps } from "../../../features/replay/cited_steps.ts";
import { listExperiments } from "../../../features/replay/mod.ts";
import type { Experiment } from "../../../features/replay/types.ts";
import { refIn } from "../../../load/sources/given.ts";
import { count } from "../../../model/text.ts";
import { dateTime } from "../../../render/format.ts";
import { h } from "../../../render/html/markup.ts";
import { emptyState, link, list } from "../controls.ts";
import type { Page } from "../layout.ts";
import { type PageRequest, pathOf } from "../page_request.ts";
import { NotFound } from "../served_runs.ts";

/**
 * An experiment quotes the runs that it replayed, so it is served only if all of them were given. Its steps get the
 * ids that their runs have here.
 */
async function servedExperiments({ runs }: PageRequest): Promise<Experiment[]> {
  const { experiments } = listExperiments(runs.call);
  const refs = new Map(experiments.flatMap(citedSteps).map((step) => [step, refIn(step)!]));
  const found = await runs.locate([...refs.values()]);
  const served = experiments.filter((experiment) =>
    citedSteps(experiment).every((step) => found.has(refs.get(step)!))
  );
  for (const step of served.flatMap(citedSteps)) step.trajectory = found.get(refs.get(step)!)!.id;
  return served;
}

export async function experimentsPage(request: PageRequest): Promise<Page> {
  const served = await servedExperiments(request);
  const others = listExperiments(request.runs.call).experiments.length - served.length;
  const why = `Not shown: ${
    count(others, "experiment")
  } with a run that has changed, is gone or is not served here.`;
  const rows = served.map(({ id, start, motif, fixes, calls }) => [
    link(pathOf("experiments", id), dateTime(start)),
    request.clean(motif),
    request.clean(fixes.map(({ name, verdict }) => `${name}: ${verdict}`).join(", ")),
    calls,
  ]);
  const table = rows.length
    ? list([["started"], ["motif"], ["verdicts", "hc-prose"], ["calls", "hc-right"]], rows)
    : emptyState("No saved experiment was made on these runs. Start one with", "experiment");
  return {
    title: "Experiments",
    section: "Experiments",
    content: [h("h1", "Experiments"), table, others > 0 && h("p.dim", why)],
  };
}

export async function experimentPage(request: PageRequest, id: string): Promise<Page> {
  const experiment = (await servedExperiments(request)).find((saved) => saved.id === id);
  if (!experiment) throw new NotFound(`There is no experiment ${id} on the runs that this server was given.`);
  const title = `Experiment on ${experiment.motif}`;
  return {
    title,
    section: "Experiments",
    content: request.view(await blocksOf(experiment)),
  };
}
