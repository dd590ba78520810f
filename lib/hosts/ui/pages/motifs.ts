import type { Remarks } from "../../../features/inspect/view/marks.ts";
import { listMotifs } from "../../../features/motifs/motifs.ts";
import { scanMotif } from "../../../features/scan/scan.ts";
import { motifErrorBlocks, scanView, severityTones } from "../../../features/scan/view.ts";
import { ownId } from "../../../model/run_name.ts";
import { stepExcerpt } from "../../../model/steps.ts";
import type { Trajectory } from "../../../model/trajectory.ts";
import { annotationsFor } from "../../../motif/annotations.ts";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import { type Block, named, quoted, stepNumber, type Text, toned } from "../../../render/blocks.ts";
import { h } from "../../../render/html/markup.ts";
import { readAnnotations } from "../../../store/annotations.ts";
import { userNames } from "../../../store/user_files.ts";
import { link, list } from "../controls.ts";
import type { Page } from "../layout.ts";
import { NotFound } from "../library.ts";
import { pathOf, type Visit } from "../visit.ts";

export async function annotationsOf(run: Trajectory, { library }: Visit): Promise<Remarks["annotations"]> {
  const { store } = library;
  const motifs = new Set([...await projectMotifs(library.options), ...userNames(store, "motif")]);
  return [...motifs].flatMap((motif) =>
    annotationsFor(store, motif)(run).map((found) => ({ ...found, motif }))
  );
}

export async function findingsPage(visit: Visit): Promise<Page> {
  const { library } = visit;
  const within = visit.param("in");
  const [runs, options] = within
    ? [library.load(await library.select(within)), { cwd: library.options.cwd }]
    : [library.source, library.options];
  const scan = await scanMotif(runs, await projectMotifs(options), options);
  const title = within ? `Findings in ${within}` : "Findings";
  return {
    title,
    section: "Findings",
    content: [h("h1", visit.clean(title)), visit.view(scanView(scan))],
  };
}

export async function motifsPage(visit: Visit): Promise<Page> {
  const { motifs, errors } = await listMotifs(visit.library.options);
  const rows = motifs.map(({ name, severity, enabled, annotations, description }) => [
    link(pathOf("motifs", name), visit.clean(name)),
    enabled ? h(`span.hc-${severityTones[severity]}`, severity) : "off",
    annotations || "",
    visit.clean(description),
  ]);
  const table = list(
    [["motif"], ["severity"], ["annotations", "hc-right"], ["what it finds", "hc-prose"]],
    rows,
  );
  return {
    title: "Motifs",
    section: "Motifs",
    content: [h("h1", "Motifs"), table, visit.view(motifErrorBlocks(errors))],
  };
}

/** A motif's annotations on the given runs, each beside what the motif does there. */
async function annotationBlocks(name: string, fired: Set<string>, { library }: Visit): Promise<Block[]> {
  const ids = new Set(readAnnotations(library.store, name).annotations.map(({ trajectory }) => trajectory));
  const placed = annotationsFor(library.store, name);
  const rows: Text[][] = [];
  for await (const run of library.load((await library.list()).runs.filter((row) => ids.has(ownId(row))))) {
    for (const { step, hit, note = "" } of placed(run)) {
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
  const none: Block = { type: "text", text: toned("muted", "None on these runs. Open a step to add one.") };
  return [{ type: "heading", text: "Annotations" }, rows.length ? { type: "table", columns, rows } : none];
}

export async function motifPage(visit: Visit, name: string): Promise<Page> {
  const { source, options } = visit.library;
  // A motif can also be named by a path, which a request must never get to choose.
  const motif = (await listMotifs(options)).motifs.find((motif) => motif.name === name);
  if (!motif) throw new NotFound(`There is no motif ${name}.`);
  const scan = await scanMotif(source, [name], options);
  const fired = new Set(scan.hits.map(({ step, trajectory }) => `${step} ${trajectory}`));
  const about: Block = { type: "text", text: motif.description };
  const blocks = [about, ...await annotationBlocks(name, fired, visit), {
    type: "heading" as const,
    text: "Hits",
  }, ...scanView(scan)];
  return {
    title: name,
    section: "Motifs",
    content: [h("h1", visit.clean(name)), visit.view(blocks)],
  };
}
