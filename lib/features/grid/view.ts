import { count, excerpt } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted, stepLink, type Text, type Tone, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { firstNames, interval, UNKNOWN } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { totalsOf } from "./tabulate.ts";
import type { Grid, GridCell, GridTask, GridVariant, RunGrid } from "./types.ts";
import * as wording from "./wording.ts";

const MOST_ROWS = 40;
const MOST_NAMES = 6;
const MOST_MARKS = 50;
/** With more variants, their flaky and failing tasks are counted and not named. */
const MOST_NAMING_VARIANTS = 4;

/** A grid by any other field, such as the user, has what runs said in its columns' names. */
const SETUP_FIELDS = ["variant", "agent", "model", "version"];

type Counts = Pick<GridCell, "passed" | "tries">;

export function toneOf({ passed, tries }: Counts): Tone {
  return tries === 0 ? "muted" : passed === tries ? "good" : passed === 0 ? "bad" : "warn";
}

function countText(cell: Counts): Text {
  return toned(toneOf(cell), wording.cellText(cell));
}

function isMarked({ length }: GridVariant[]): boolean {
  return length > wording.MOST_COLUMNS && length <= MOST_MARKS;
}

/** A mark for each variant, in fives. */
function marksOf({ cells }: GridTask): Text {
  return cells.map((cell, at) => {
    const { passed, tries } = cell;
    const mark = tries === 0 ? "◌" : passed === tries ? "●" : passed === 0 ? "○" : "◐";
    return toned(toneOf(cell), at > 0 && at % 5 === 0 ? `\u00a0${mark}` : mark);
  });
}

function failureText(task: GridTask): Text {
  const { failure, reason } = wording.worstCell(task) ?? {};
  const link = failure && stepLink({ ...failure, step: 0 }, failure.trajectory.split("#").at(-1));
  return [link ?? "", link && reason ? " " : "", quoted(wording.reasonLine(reason), "muted")];
}

function taskTable({ tasks, variants }: Grid): block.Parts {
  const shown = wording.shownTasks(tasks, MOST_ROWS);
  const isAlone = variants.length === 1;
  const figure = { align: "right", fit: "keep" } as const;
  const counts: block.ColumnOf<GridTask>[] = variants.length > wording.MOST_COLUMNS
    ? [{ title: "passed", ...figure, cell: (task) => countText(totalsOf(task)) }]
    : variants.map(({ name }, at) => ({
      title: isAlone ? "passed" : excerpt(name, 24),
      ...figure,
      cell: ({ cells }) => countText(cells[at]),
    }));
  return [
    block.tableOf(shown, [
      { title: "task", fit: "cut", cell: ({ id }) => quoted(excerpt(id, 60)) },
      ...counts,
      isMarked(variants) && { title: `1 to ${variants.length}`, fit: "keep", cell: marksOf },
      isAlone && {
        title: "pass rate (95%)",
        fit: "drop",
        cell: ({ cells: [{ passRate }] }) => passRate ? interval(passRate, "percent") : UNKNOWN,
      },
      shown.some(wording.worstCell) && { title: "a failure", fit: "cut", cell: failureText },
    ]),
    isMarked(variants) &&
    block.remark("● always passed, ◐ sometimes, ○ never, ◌ no outcome; in the order of the rows below."),
    shown.length < tasks.length &&
    block.remark(`These ${shown.length} of ${count(tasks.length, "task")} passed least; all are in --json.`),
  ];
}

function differenceTone({ difference }: GridVariant): Tone {
  return !difference || !wording.isBeyondNoise(difference) ? "muted" : difference.value > 0 ? "good" : "bad";
}

function variantTable(grid: Grid): Block {
  const figures = Object.entries(wording.variantColumns(grid)).map(
    ([key, { title, text }]): block.ColumnOf<GridVariant> => ({
      title,
      align: key === "rate" || key === "difference" ? undefined : "right",
      fit: key === "rate" || key === "difference" ? "keep" : "drop",
      cell: (variant) => ({
        text: text(variant) ?? UNKNOWN,
        tone: key === "difference" ? differenceTone(variant) : undefined,
        runs: key === "passed" ? { fields: { [grid.by]: variant.name } } : undefined,
      }),
    }),
  );
  const isCounted = grid.variants.length > MOST_NAMING_VARIANTS;
  const tally = (title: string, key: "flaky" | "failing"): block.ColumnOf<GridVariant> | false =>
    isCounted && grid.variants.some((variant) => variant[key].length > 0) &&
    { title, align: "right", fit: "drop", cell: (variant) => String(variant[key].length) };
  return block.tableOf(grid.variants, [
    isMarked(grid.variants) &&
    { title: "", align: "right", fit: "keep", cell: (_, at) => toned("muted", `${at + 1}`) },
    { title: grid.by, fit: "cut", cell: ({ name }) => name },
    ...figures,
    tally("flaky", "flaky"),
    tally("never pass", "failing"),
  ]);
}

/** Names the flaky and the always failing tasks. With one try of each task, the two cannot be told apart. */
function namedTasks({ variants }: Grid): block.Parts {
  if (variants.length > MOST_NAMING_VARIANTS) return [];
  return block.facts(
    Object.fromEntries(
      variants.filter(({ passK }) => passK).flatMap(({ name, flaky, failing }) => {
        const under = variants.length > 1 ? ` in ${name}` : "";
        const names = (ids: string[]) =>
          ids.length && quoted(firstNames(
            ids.map((id) => excerpt(id, 40)),
            MOST_NAMES,
          ));
        return [[`always failing${under}`, names(failing)], [`flaky${under}`, names(flaky)]];
      }),
    ),
  );
}

/** All but the table of tasks. */
export function variantBlocks(grid: Grid): Block[] {
  const rates = grid.variants.flatMap(({ name, passRate }) => passRate ? { label: name, ...passRate } : []);
  return block.all(
    variantTable(grid),
    block.remarks(wording.legend(grid)),
    rates.length > 1 && rates.length <= wording.MOST_COLUMNS &&
      block.intervals("Pass rates, with 95% intervals", "percent", rates),
    namedTasks(grid),
    !SETUP_FIELDS.includes(grid.by) &&
      block.aliases(grid.by, grid.variants.map(({ name }) => [name, excerpt(name, 24)])),
  );
}

export function gridBlocks(grid: Grid): Block[] {
  return block.all(taskTable(grid), variantBlocks(grid));
}

export const views = {
  grid: (grid: RunGrid): Block[] => [...gridBlocks(grid), ...skippedBlocks(grid.skipped)],
};
