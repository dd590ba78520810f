import { count } from "../../model/text.ts";
import { firstNames } from "../../render/format.ts";
import { sum } from "../../stats/mean.ts";
import { diffReport } from "../diff/gate.ts";
import { unmarked } from "../explain/unmarked.ts";
import { type Case, type CiReport, gateReport, type Section } from "../gate/report.ts";
import type { Grid } from "../grid/types.ts";
import * as wording from "../grid/wording.ts";
import type { SuiteResult } from "./result.ts";

const MOST_ROWS = 100;
const MOST_CAUSES = 8;

const STOPS = {
  cap: "Stopped at the cap on calls.",
  cost: "Stopped by the cap in dollars.",
  aborted: "Interrupted.",
  outage: "Stopped, since the provider fails every try.",
};

export function stopText({ stopped }: SuiteResult): string | undefined {
  return stopped && `${STOPS[stopped]} What is done is kept, and the same command goes on from there.`;
}

function cellsOf({ tasks, variants }: Grid) {
  return tasks.flatMap(({ id, cells }) =>
    cells.map((cell, at) => ({
      ...cell,
      task: id,
      variant: variants[at].name,
      name: variants.length > 1 ? `${id} (${variants[at].name})` : id,
    }))
  );
}

/** Why a pass would prove nothing. */
export function uncheckedIn(result: SuiteResult): string | undefined {
  if (result.estimate) return "A dry run checks nothing.";
  const blank = cellsOf(result.grid).filter(({ tries }) => tries === 0).map(({ name }) => name);
  return stopText(result) ??
    (blank.length ? `No try has an outcome for: ${firstNames(blank, 5)}.` : undefined);
}

function gridSections(grid: Grid): [tasks: Section, variants: Section] {
  const { variants } = grid;
  const figures = Object.values(wording.variantColumns(grid));
  const shown = wording.shownTasks(grid.tasks, MOST_ROWS);
  return [{
    title: "Tasks",
    table: {
      columns: [
        "task",
        ...variants.length > 1 ? variants.map(({ name }) => name) : ["passed"],
        "why it failed",
      ],
      rows: shown.map((
        task,
      ) => [
        task.id,
        ...task.cells.map(wording.cellText),
        wording.reasonLine(wording.worstCell(task)?.reason),
      ]),
    },
    lines: shown.length < grid.tasks.length
      ? [`These ${shown.length} of ${grid.tasks.length} tasks passed least.`]
      : [],
  }, {
    title: "Variants",
    table: {
      columns: ["variant", ...figures.map(({ title }) => title)],
      rows: variants.map((variant) => [variant.name, ...figures.map(({ text }) => text(variant) ?? "")]),
    },
    lines: wording.legend(grid).filter((line) => line !== false),
  }];
}

function causeSection({ causes }: SuiteResult): Section {
  const rows = causes.slice(0, MOST_CAUSES).map((
    { name, runs: [{ trajectory, step, why }], runs },
  ) => [unmarked(name), String(runs.length), `${trajectory}, step ${step}: ${unmarked(why)}`]);
  return { title: "Causes", table: { columns: ["cause", "runs", "for example"], rows }, lines: [] };
}

function taskCases({ grid, tries }: SuiteResult): Case[] {
  const ofTask = Map.groupBy(tries.filter(({ outcome }) => !outcome?.success), ({ task }) => task);
  return cellsOf(grid).map(({ name, task, variant, passed, tries }) => ({
    name,
    status: tries === 0 ? "error" : passed < tries ? "failed" : "passed",
    message: `${passed} of ${count(tries, "try", "tries")} passed.`,
    evidence: (ofTask.get(task) ?? []).filter((each) => each.variant === variant).map((
      { runs, number, outcome, error },
    ) => `${runs[0]?.trajectory ?? `try ${number}`}: ${wording.reasonLine(outcome?.reason ?? error, 500)}`),
  }));
}

/** Against a baseline it fails on a regression, and with none on any try that failed. */
export function suiteReport(result: SuiteResult): CiReport {
  const { grid, diff, notes } = result;
  const [tasks, variants] = gridSections(grid);
  // The diff's own table is the grid too, if that has one column and no task that the baseline lacks.
  const isInDiff = grid.variants.length === 1 && diff?.byTask.length === grid.tasks.length;
  const shared = {
    command: "eval",
    sections: [...isInDiff ? [] : [tasks], variants, ...diff ? [] : [causeSection(result)]],
    notes,
    unchecked: uncheckedIn(result),
  };
  if (diff) return diffReport(diff, false, shared);
  const [passed, tries] = [
    sum(grid.variants.map(({ passed }) => passed)),
    sum(grid.variants.map(({ tries }) => tries)),
  ];
  const verdict = `${passed} of ${count(tries, "try", "tries")} passed.`;
  return gateReport({ errors: [], skipped: [] }, {
    ...shared,
    verdict,
    cases: taskCases(result),
    fails: passed < tries,
  });
}
