import { listMotifs } from "../../../features/motifs/motifs.ts";
import { hitTable, motifErrorBlocks, severityTones } from "../../../features/scan/view.ts";
import type { Hit } from "../../../model/motif.ts";
import { count, groupDigits } from "../../../model/text.ts";
import { projectMotifs } from "../../../motif/open_motifs.ts";
import type { MotifError } from "../../../motif/scan_run.ts";
import type { MotifSummary } from "../../../motif/summary.ts";
import type { Block } from "../../../render/blocks.ts";
import { named, quoted, stepNumber, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { interval } from "../../../render/format.ts";
import { type Content, h, Markup } from "../../../render/html/markup.ts";
import { annotatedNames, PLAIN_MISTAKE } from "../../../store/annotations.ts";
import { verdictsOn } from "../annotations.ts";
import { countLink, figures, instantForm, link, list, paged, scopeChoice, titleBar } from "../controls.ts";
import { addressWith, pathOf, runsPath } from "../draw.ts";
import type { Page } from "../layout.ts";
import { NotFound } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";

const UNSAVED = "Annotations with no motif. If they are of a cause, hindcast explain --save makes it one.";

interface MotifHits {
  /** Absent if it did not run. */
  summary?: MotifSummary;
  hits: Hit[];
  errors: MotifError[];
  /** Says why, if it was not run. */
  unasked: Block[];
}

/** A motif can also be named by a path, which a request must never get to choose. */
export async function hitsOf(request: PageRequest, name: string): Promise<MotifHits> {
  const { call, set: { project } } = request.runs;
  const isOn = (await projectMotifs(call)).includes(name);
  if (!isOn && !project.config.disabledMotifs?.includes(name)) {
    throw new NotFound(`There is no motif ${name}.`);
  }
  const scan = await (isOn ? request.ask("scan", request.within) : request.ask("scan", request.within, name));
  return {
    summary: scan.motifs.find((motif) => motif.name === name),
    hits: scan.hits.filter(({ motif }) => motif === name),
    errors: scan.errors.filter(({ motif }) => motif === name),
    unasked: scan.skipped.filter(({ source }) => source === `motif ${name}`)
      .map(({ reason }) => block.callout("warn", reason)),
  };
}

/** A motif that fails would otherwise seem to have found nothing. */
function failureHeadline(errors: MotifError[]): Block[] {
  const byMotif = [...Map.groupBy(errors, ({ motif }) => motif)];
  return byMotif.map(([motif, own]) => {
    const runs = new Set(own.flatMap(({ trajectory }) => trajectory ?? [])).size;
    const what = runs ? ` threw in ${count(runs, "run")}: ` : " is broken: ";
    return block.callout("bad", [toned("strong", motif), what, quoted(own[0].message)]);
  });
}

export async function findingsPage(request: PageRequest): Promise<Page> {
  const findings = await request.part(async () =>
    new Markup((await request.ask("scan", request.within)).view)
  );
  const content = [titleBar("Findings", instantForm("/findings", scopeChoice(request))), findings];
  return { title: "Findings", section: "Findings", isList: true, content };
}

export async function motifsPage(request: PageRequest): Promise<Page> {
  const { call, set } = request.runs;
  const [{ motifs, errors }, scan] = await Promise.all([listMotifs(call), request.askSoon("scan", "")]);
  const failures = scan?.errors ?? errors;
  const nameLink = (name: string) => link(pathOf("motifs", name), request.clean(name));
  const rows = motifs.map(({ name, severity, enabled, annotations, description }) => {
    const found = scan?.motifs.find((motif) => motif.name === name);
    return [
      nameLink(name),
      enabled ? h(`span.hc-${severityTones[severity]}`, severity) : "off",
      found && countLink(found.hits, pathOf("motifs", name)),
      found && countLink(found.share.runs, addressWith("/runs", { motif: name })),
      annotations > 0 && countLink(annotations, `${pathOf("motifs", name)}#annotations`),
      request.clean(description),
    ];
  });
  const broken = errors.map((
    { motif, message },
  ) => [nameLink(motif), h("span.hc-bad", "broken"), "", "", "", request.clean(message)]);
  const listed = new Set([...motifs.map(({ name }) => name), ...errors.map(({ motif }) => motif)]);
  const others = annotatedNames(set.project.store).filter((name) => !listed.has(name))
    .map((
      name,
    ) => [
      nameLink(name),
      "",
      "",
      "",
      link(pathOf("motifs", name), "open"),
      name === PLAIN_MISTAKE ? "Steps annotated as a mistake." : UNSAVED,
    ]);
  const table = list(
    [["motif"], ["severity"], ["hits", "hc-right"], ["runs", "hc-right"], ["annotations", "hc-right"], [
      "what it finds",
      "hc-prose",
    ]],
    [...broken, ...rows, ...others],
  );
  const content = [h("h1", "Motifs"), failures.length > 0 && request.view(failureHeadline(failures)), table];
  return { title: "Motifs", section: "Motifs", content };
}

/** A motif's annotations on the served runs, each beside what the motif does there, if it ran. */
async function annotationList(request: PageRequest, name: string, hits?: Hit[]): Promise<Content> {
  const verdicts = await verdictsOn(request, name);
  const [shown, pager] = paged(verdicts, request, { name: "annotations", size: 20 });
  const table = block.tableOf(shown, [
    { title: "run", cell: ({ key }) => named(request.runs.withKey(key)!.id) },
    { title: "step", cell: ({ key, step }) => stepNumber({ trajectory: "", key, step }) },
    { title: "annotated as", cell: ({ hit }) => hit ? "a hit" : "not a hit" },
    hits !== undefined && {
      title: "the motif",
      cell: ({ key, step, hit }) =>
        hits.some((each) => each.step === step && each.key === key) === hit
          ? toned("good", "agrees")
          : toned("bad", hit ? "misses it" : "fires wrongly"),
    },
    { title: "note", cell: ({ note = "" }) => quoted(note) },
  ]);
  const body = verdicts.length ? table : block.remark("None on these runs. Review its hits, or open a step.");
  const heading = block.heading("Annotations", verdicts.length ? `${verdicts.length}` : undefined);
  return h("section", { id: "annotations" }, request.view([heading, body]), pager);
}

function reach(
  { name, hits, share, failed, succeeded }: MotifSummary,
  { runs, within }: PageRequest,
): Content {
  const among = (part: typeof failed, outcome: "failed" | "passed") =>
    part &&
    [
      countLink(part.runs, runsPath(runs, { motif: name, outcome }, { in: within })),
      h("small", ` of ${count(part.of, "run")}`),
    ];
  return figures({
    hits: groupDigits(hits),
    runs: countLink(share.runs, addressWith("/runs", { in: within, motif: name })),
    "share of runs (95%)": interval(share.rate, "percent"),
    failed: among(failed, "failed"),
    passed: among(succeeded, "passed"),
  });
}

async function motifHits(request: PageRequest, name: string): Promise<Content> {
  const { summary, hits, errors, unasked } = await hitsOf(request, name);
  const [shown, pager] = paged(hits, request);
  const review = addressWith(pathOf("motifs", name, "review"), { in: request.within });
  const isClear = summary && hits.length + errors.length === 0;
  return [
    request.view(block.all(
      failureHeadline(errors),
      unasked,
      isClear && block.callout("good", `Nothing found in ${count(summary.share.of, "run")}.`),
      summary &&
        block.text([
          summary.description.replace(/[^.]$/, "$&."),
          toned("muted", summary.advice ? ` ${summary.advice}` : ""),
        ]),
    )),
    summary && hits.length > 0 && reach(summary, request),
    summary && h("div.bar", h("a.button", { href: review, "data-key": "v" }, "Review a random sample")),
    await annotationList(request, name, summary && hits),
    h("section", request.view(block.all(hits.length && block.heading("Hits"), hitTable(shown))), pager),
    summary && request.view(motifErrorBlocks(errors)),
  ];
}

export async function motifPage(request: PageRequest, name: string): Promise<Page> {
  const { call, set: { project } } = request.runs;
  const isMotif = [...await projectMotifs(call), ...project.config.disabledMotifs ?? []].includes(name);
  const hasOnlyAnnotations = !isMotif && [PLAIN_MISTAKE, ...annotatedNames(project.store)].includes(name);
  const content = [
    titleBar(request.clean(name), isMotif && instantForm(request.url.pathname, scopeChoice(request))),
    await request.part(() => hasOnlyAnnotations ? annotationList(request, name) : motifHits(request, name)),
  ];
  return { title: name, section: "Motifs", isList: true, keys: { v: "review" }, content };
}
