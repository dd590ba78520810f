import { blocksOf } from "../../../features/common/display.ts";
import { stepBody } from "../../../features/inspect/view/step.ts";
import { citedSteps } from "../../../features/replay/cited_steps.ts";
import { listExperiments, savedReplies, type SavedReply } from "../../../features/replay/saved.ts";
import type { Experiment } from "../../../features/replay/types.ts";
import { GRADE_TONES } from "../../../features/replay/view/experiment.ts";
import { refIn } from "../../../load/sources/given.ts";
import type { Skipped } from "../../../model/result.ts";
import { count } from "../../../model/text.ts";
import type { Block } from "../../../render/blocks.ts";
import { named, stepLink, toned } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { dateTime } from "../../../render/format.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { choice, emptyState, instantForm, link, list, paged } from "../controls.ts";
import { pathOf } from "../draw.ts";
import type { Page } from "../layout.ts";
import { NotFound } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";

const CONTROL = "control";
const REPLIES_ON_A_PAGE = 25;

interface Served {
  experiments: Experiment[];
  /** How many others there are. */
  unserved: number;
  /** Those that are damaged. */
  skipped: Skipped[];
  /** The id that a run has here, by the key under which an experiment knows it. */
  ids: Map<string, string>;
}

/**
 * An experiment quotes the runs that it replayed, so it is served only if all of them were given. Its steps get the
 * ids and keys that their runs have here.
 */
async function servedExperiments({ runs }: PageRequest): Promise<Served> {
  const { experiments: all, skipped } = listExperiments(runs.call);
  const refs = new Map(all.flatMap(citedSteps).map((step) => [step, refIn(step)!]));
  const found = await runs.locate([...refs.values()]);
  const experiments = all.filter((each) => citedSteps(each).every((step) => found.has(refs.get(step)!)));
  const ids = new Map<string, string>();
  for (const step of experiments.flatMap(citedSteps)) {
    const { id, key } = found.get(refs.get(step)!)!;
    ids.set(step.key || step.trajectory, id);
    Object.assign(step, { trajectory: id, key });
  }
  return { experiments, unserved: all.length - experiments.length, skipped, ids };
}

export async function experimentsPage(request: PageRequest): Promise<Page> {
  const { experiments, unserved, skipped } = await servedExperiments(request);
  const why = `Not shown: ${
    count(unserved, "experiment")
  } with a run that has changed, is gone or is not served here.`;
  const rows = experiments.map(({ id, start, motif, fixes, calls }) => [
    link(pathOf("experiments", id), dateTime(start)),
    request.clean(motif),
    link(`${pathOf("experiments", id)}#replies`, calls),
    request.clean(fixes.map(({ name, verdict = "not tested" }) => `${name}: ${verdict}`).join(", ")),
  ]);
  const table = rows.length
    ? list([["started"], ["motif"], ["calls", "hc-right"], ["verdicts", "hc-prose"]], rows)
    : emptyState("No saved experiment was made on these runs. Start one with", "experiment");
  const content = [
    h("h1", "Experiments"),
    table,
    unserved > 0 && h("p.dim", why),
    request.view(skippedBlocks(skipped)),
  ];
  return { title: "Experiments", section: "Experiments", content };
}

function replyBlocks(
  { fix = CONTROL, grade, reply, step, key, trajectory }: SavedReply,
  ids: Served["ids"],
): Block[] {
  const id = ids.get(key || trajectory) ?? trajectory;
  const verdict = grade
    ? toned(GRADE_TONES[grade], grade)
    : toned("muted", reply.error ? "failed" : "not graded");
  const title = [
    toned("strong", fix),
    " · ",
    verdict,
    " · ",
    named(id),
    " ",
    stepLink({ trajectory: id, step }),
  ];
  return [block.text(title), ...stepBody(reply, { whole: true }).filter(({ type }) => type !== "facts")];
}

function replyList({ id, calls }: Experiment, ids: Served["ids"], request: PageRequest): Content {
  const { replies, skipped } = savedReplies(id, request.runs.call);
  const [arm, grade] = [request.param("arm"), request.param("grade")];
  const arms = [...new Set(replies.map(({ fix = CONTROL }) => fix))];
  const chosen = replies.filter((each) =>
    (!arm || (each.fix ?? CONTROL) === arm) && (!grade || each.grade === grade)
  );
  const [shown, pager] = paged(chosen, request, { size: REPLIES_ON_A_PAGE, anchor: "#replies" });
  const isLost = replies.length === 0 && calls > 0 &&
    block.remark(`Its replies are gone from samples/${id}.jsonl.`, "warn");
  return h(
    "section",
    { id: "replies" },
    request.view(
      block.all(
        block.heading("Every reply", count(chosen.length, "reply", "replies")),
        isLost,
        skippedBlocks(skipped),
      ),
    ),
    replies.length > 0 && instantForm(
      `${request.url.pathname}#replies`,
      choice("arm", arm, [["", "all arms"], ...arms.map((name) => request.clean(name))]),
      choice("grade", grade, [["", "any grade"], ...Object.keys(GRADE_TONES)]),
    ),
    shown.map((reply) => h("article", request.view(replyBlocks(reply, ids)))),
    pager,
  );
}

export async function experimentPage(request: PageRequest, id: string): Promise<Page> {
  const { experiments, skipped, ids } = await servedExperiments(request);
  const experiment = experiments.find((saved) => saved.id === id);
  if (!experiment) {
    const damage = skipped.find(({ source }) => source === `experiment ${id}`)?.reason;
    throw new NotFound(damage ?? `There is no experiment ${id} on the runs that this server was given.`);
  }
  const content = [request.view(await blocksOf(experiment)), replyList(experiment, ids, request)];
  return { title: `Experiment on ${experiment.motif}`, section: "Experiments", isList: true, content };
}
