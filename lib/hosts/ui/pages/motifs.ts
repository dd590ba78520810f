import { annotatedRuns } from "../../../catalog/annotations.ts";
import type { Member } from "../../../catalog/member.ts";
import type { Remarks } from "../../../features/inspect/view/marks.ts";
import { listMotifs } from "../../../features/motifs/motifs.ts";
import { scanMotif } from "../../../features/scan/scan.ts";
import { motifErrorBlocks, scanView, severityTones } from "../../../features/scan/view.ts";
import { stepExcerpt } from "../../../model/steps.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import { type Block, named, quoted, stepNumber, type Text, toned } from "../../../render/blocks.ts";
import * as block from "../../../render/build.ts";
import { h } from "../../../render/html/markup.ts";
import { readAnnotations } from "../../../store/annotations.ts";
import { userNames } from "../../../store/user_files.ts";
import { link, list } from "../controls.ts";
import type { Page } from "../layout.ts";
import { type PageRequest, pathOf } from "../page_request.ts";
import { NotFound } from "../served_runs.ts";

export async function annotationsOf(
  member: Member,
  run: Trajectory,
  { runs }: PageRequest,
): Promise<Remarks["annotations"]> {
  const { store } = runs.set.project;
  const motifs = new Set([...await projectMotifs(runs.call), ...userNames(store, "motif")]);
  const saved = [...motifs].flatMap((motif) =>
    readAnnotations(store, motif).annotations.map((each) => ({ ...each, motif }))
  );
  const { place } = await annotatedRuns(runs.set.with([member]), saved);
  return place(run).flatMap(({ annotation: { motif, hit, note }, index: step }) =>
    step === undefined ? [] : { step, motif, hit, note }
  );
}

export async function findingsPage(request: PageRequest): Promise<Page> {
  const { runs } = request;
  const within = request.param("in");
  const scan = await scanMotif(within ? await runs.select(within) : runs.set, undefined, runs.call);
  const title = within ? `Findings in ${within}` : "Findings";
  return {
    title,
    section: "Findings",
    content: [h("h1", request.clean(title)), request.view(scanView(scan))],
  };
}

export async function motifsPage(request: PageRequest): Promise<Page> {
  const { motifs, errors } = await listMotifs(request.runs.call);
  const rows = motifs.map(({ name, severity, enabled, annotations, description }) => [
    link(pathOf("motifs", name), request.clean(name)),
    enabled ? h(`span.hc-${severityTones[severity]}`, severity) : "off",
    annotations || "",
    request.clean(description),
  ]);
  const table = list(
    [["motif"], ["severity"], ["annotations", "hc-right"], ["what it finds", "hc-prose"]],
    rows,
  );
  return {
    title: "Motifs",
    section: "Motifs",
    content: [h("h1", "Motifs"), table, request.view(motifErrorBlocks(errors))],
  };
}

/** A motif's annotations on the given runs, each beside what the motif does there. */
async function annotationBlocks(
  name: string,
  fired: Set<string>,
  { runs: { set } }: PageRequest,
): Promise<Block[]> {
  const { keys, place } = await annotatedRuns(set, readAnnotations(set.project.store, name).annotations);
  const rows: Text[][] = [];
  for await (const run of set.with(set.members.filter(({ key }) => keys.has(key)))) {
    for (const { annotation: { hit, note = "" }, index: step } of place(run)) {
      if (step === undefined) continue;
      const verdict = fired.has(`${step} ${run.id}`) === hit
        ? toned("good", "agrees")
        : toned("bad", hit ? "misses it" : "fires wrongly");
      rows.push([
        named(run.id),
        stepNumber({ trajectory: run.id, step }),
        hit ? "a hit" : "not a hit",
        verdict,
        quoted(note),
        quoted(stepExcerpt(run.steps[step]), "muted"),
      ]);
    }
  }
  const columns = ["run", "step", "annotated as", "the motif", "note", "excerpt"].map((title) => ({ title }));
  const none = block.remark("None on these runs. Open a step to add one.");
  return [block.heading("Annotations"), rows.length ? { type: "table", columns, rows } : none];
}

export async function motifPage(request: PageRequest, name: string): Promise<Page> {
  const { set: source, call: options } = request.runs;
  // A motif can also be named by a path, which a request must never get to choose.
  const motif = (await listMotifs(options)).motifs.find((motif) => motif.name === name);
  if (!motif) throw new NotFound(`There is no motif ${name}.`);
  const scan = await scanMotif(source, [name], options);
  const fired = new Set(scan.hits.map(({ step, trajectory }) => `${step} ${trajectory}`));
  const annotations = await annotationBlocks(name, fired, request);
  const blocks = [block.text(motif.description), ...annotations, block.heading("Hits"), ...scanView(scan)];
  return {
    title: name,
    section: "Motifs",
    content: [h("h1", request.clean(name)), request.view(blocks)],
  };
}
