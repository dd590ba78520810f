import { runArgument } from "../../model/run_name.ts";
import { count } from "../../model/text.ts";
import type { RunShare } from "../../motif/summary.ts";
import type { Block } from "../../render/blocks.ts";
import {
  counted,
  named,
  quoted,
  type RunsLink,
  type Span,
  stepLink,
  stepNumber,
  type Text,
  toned,
} from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dollars, interval, percent } from "../../render/format.ts";
import { checkSays } from "../common/check_reason.ts";
import { motifWords } from "../common/motif_name.ts";
import type { Cause, CauseGroup, CauseRun } from "./types.ts";
import { unmarked } from "./unmarked.ts";

const EXAMPLES = 3;
const GROUPS_SHOWN = 4;
const MOST_ROWS = 500;

/** Sets what is between backticks as code. */
function prose(text: string): Span[] {
  return text.split("`").map((part, at) => ({ text: part, tone: at % 2 ? "code" as const : undefined }))
    .filter((span) => span.text);
}

/** A contrast speaks only of tools and their arguments. Other causes may quote a value, a check or a judge. */
export function wordsOf({ basis, motif, name }: Cause, text: string): Span[] {
  const isOurs = basis === "motif"
    ? !motifWords(motif.name, text).quoted
    : basis === "contrast" || basis === "outside" ||
      (basis === "rule" && motif.when?.record === undefined && !/["\d]/.test(text.replace(/`.*?`/g, "")));
  const alias = text === name ? "(a cause that quotes its runs)" : undefined;
  return isOurs ? prose(text) : [{ ...quoted(unmarked(text)), alias }];
}

export function evidence(why: string, ...more: (string | undefined)[]): Span {
  return quoted([unmarked(why), ...more].filter(Boolean).join(" "));
}

function groupsText(groups: CauseGroup[], runsOf: (name: string) => RunsLink): Text {
  const shown = groups.slice(0, GROUPS_SHOWN).flatMap(({ name, runs }, at) => [
    quoted(`${at ? ", " : ""}${name} (`),
    { ...quoted(`${runs}`), runs: runsOf(name) },
    quoted(")"),
  ]);
  return [...shown, quoted(groups.length > GROUPS_SHOWN ? ` and ${groups.length - GROUPS_SHOWN} more` : "")];
}

function seenText({ failed, passed }: NonNullable<Cause["seen"]>, showing: string): Text {
  const share = ({ runs, of }: RunShare, outcome: RunsLink["outcome"], noun: string) => [
    runs ? counted(`${runs}`, { showing, outcome }) : "0",
    ` of ${count(of, noun)}`,
  ];
  return [...share(failed, "failed", "failed run"), ", and ", ...share(passed, "passed", "passing run")];
}

export function memberTable({ basis }: Cause, runs: CauseRun[]): Block {
  return block.tableOf(runs.slice(0, MOST_ROWS), [
    { title: "run", cell: ({ trajectory }) => named(trajectory) },
    { title: "step", align: "right", fit: "keep", cell: stepNumber },
    {
      title: "evidence",
      fit: "wrap",
      cell: ({ why, quote, excerpt, reason }) =>
        evidence(
          // A rule says the same of every run, so the step itself is its evidence.
          basis === "rule" && excerpt ? `“${excerpt}”` : why,
          quote && `“${quote}”`,
          reason && !why.includes(reason) ? checkSays(reason) : "",
        ),
    },
    runs.some(({ passing }) => passing) && {
      title: "passing run",
      cell: ({ passing }) => passing ? [named(passing.trajectory), " ", stepLink(passing)] : "",
    },
  ]);
}

function extentOf({ runs, share, unlabelled = 0 }: Cause): string {
  if (unlabelled === runs.length) {
    return `${count(unlabelled, "run")} with no outcome${
      share.value ? `, ${interval(share, "percent")} of those` : ""
    }`;
  }
  const failed = `${count(runs.length - unlabelled, "run")}, ${interval(share, "percent")} of the failures`;
  return unlabelled ? `${failed}, and ${count(unlabelled, "run")} with no outcome` : failed;
}

function judgedMotifText({ motif, patternCheck }: Cause): string {
  if (motif.question || !patternCheck) return ", a question that needs a judge";
  const { agreed, missed, extra } = patternCheck;
  return `, a pattern that matches the judge in ${agreed} of the ${
    agreed + missed + extra
  } other runs that either flags`;
}

export function causeFacts(cause: Cause): Block[] {
  const { description, advice, spend, seen, tasks, agents, motif } = cause;
  return [
    block.text(wordsOf(cause, description)),
    block.facts({
      explains: counted(extentOf(cause), { cause: motif.name }),
      spend: spend && `${dollars(spend.cost)}, ${percent(spend.share)} of all`,
      "shows in": seen && seenText(seen, motif.name),
      tasks: tasks.length && groupsText(tasks, (task) => ({ cause: motif.name, fields: { task } })),
      agents: agents.length > 1 && groupsText(agents, (agent) => ({ cause: motif.name, agent })),
      try: advice && wordsOf(cause, advice),
      motif: cause.basis === "judge"
        ? [quoted(motif.name), judgedMotifText(cause)]
        : wordsOf(cause, motif.name),
    }),
  ];
}

/** A cause in a list of them, with its first few runs. */
export function causeBlocks(cause: Cause, number: number): Block[] {
  const { runs } = cause;
  return block.all(
    block.heading([`${number}. `, ...wordsOf(cause, cause.name)]),
    causeFacts(cause),
    memberTable(cause, runs.slice(0, EXAMPLES)),
    runs.length > EXAMPLES &&
      block.fold(toned("muted", `All ${count(runs.length, "run")}`), allRuns(cause), {
        hint: `--cause ${number}`,
      }),
  );
}

function allRuns(cause: Cause): Block[] {
  const rest = cause.runs.length - MOST_ROWS;
  return block.all(
    memberTable(cause, cause.runs),
    rest > 0 && block.remark(`And ${rest} more, in the result's JSON.`),
  );
}

export function openFirst({ runs: [{ trajectory: id, source, step }] }: Cause): Block {
  return block.next("Open the first example", `inspect ${runArgument({ id, source })} --step ${step}`);
}

export function causeView(cause: Cause): Block[] {
  return [
    block.callout("bad", wordsOf(cause, cause.name)),
    ...causeFacts(cause),
    ...allRuns(cause),
    openFirst(cause),
  ];
}
