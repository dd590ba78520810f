import { blocksOf } from "../../../features/common/display.ts";
import { listExperiments } from "../../../features/replay/mod.ts";
import type { Experiment, TestedStep } from "../../../features/replay/types.ts";
import { dateTime } from "../../../render/format.ts";
import { h } from "../../../render/html/markup.ts";
import { emptyState, link, list } from "../controls.ts";
import type { Page } from "../layout.ts";
import { NotFound } from "../library.ts";
import { pathOf, type Visit } from "../visit.ts";

/** An experiment quotes the runs that it replayed, so it is served only if all of them were given. */
async function servedExperiments({ library }: Visit): Promise<Experiment[]> {
  const [find, { runs }] = [await library.finder(), await library.list()];
  const isGiven = ({ trajectory: id, source }: TestedStep) =>
    source ? find({ id, source }) : runs.some((row) => row.id === id);
  return listExperiments(library.options).experiments.filter(({ steps }) => steps.every(isGiven));
}

export async function experimentsPage(visit: Visit): Promise<Page> {
  const rows = (await servedExperiments(visit)).map(({ id, start, motif, fixes, calls }) => [
    link(pathOf("experiments", id), dateTime(start)),
    visit.clean(motif),
    visit.clean(fixes.map(({ name, verdict }) => `${name}: ${verdict}`).join(", ")),
    calls,
  ]);
  const table = rows.length
    ? list([["started"], ["motif"], ["verdicts", "hc-prose"], ["calls", "hc-right"]], rows)
    : emptyState("No saved experiment was made on these runs. Start one with", "experiment");
  return { title: "Experiments", section: "Experiments", content: [h("h1", "Experiments"), table] };
}

export async function experimentPage(visit: Visit, id: string): Promise<Page> {
  const experiment = (await servedExperiments(visit)).find((saved) => saved.id === id);
  if (!experiment) throw new NotFound(`There is no experiment ${id} on the runs that this server was given.`);
  const title = `Experiment on ${experiment.motif}`;
  return {
    title,
    section: "Experiments",
    content: visit.view(await blocksOf(experiment)),
  };
}
