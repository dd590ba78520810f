// A CSV of labels, as spreadsheets save it.

import { HindcastError, messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import type { Label } from "../../store/labels.ts";
import { type CsvLine, csvLines, TRIMMED } from "../common/csv_lines.ts";

export interface SheetRow {
  run: string;
  label: Label;
  line: number;
}

const HEADINGS = {
  run: /^(runs?|runid|runname|trajectory|trajectoryid|traceid|id|path|file|filename|source)$/,
  outcome: /^(outcome|success|passed|pass|passfail|result|label|status|resolved)$/,
  task: /^(task|taskid)$/,
  reward: /^(reward|score)$/,
};

type Columns = Record<keyof typeof HEADINGS, number>;

const PASS = /^(pass(ed)?|success(ful)?|succeeded|ok|true|yes|y|1([.,]0+)?)$/i;
const FAIL = /^(fail(ed|ure)?|false|no|n|0([.,]0+)?)$/i;

function columnsOf({ cells }: CsvLine): Columns | undefined {
  const names = cells.map((cell) => cell.toLowerCase().replace(/[^a-z]/g, ""));
  const at = (heading: RegExp) => names.findIndex((name) => heading.test(name));
  // A column named for the run wins over a plain `id`, which may only number the rows.
  const run = at(/^run/) >= 0 && HEADINGS.run.test(names[at(/^run/)]) ? at(/^run/) : at(HEADINGS.run);
  const columns = {
    run,
    outcome: at(HEADINGS.outcome),
    task: at(HEADINGS.task),
    reward: at(HEADINGS.reward),
  };
  const isData = names[columns.outcome] === "pass" && columns.task < 0 && !/^run/.test(names[run] ?? "");
  return run >= 0 && Math.max(columns.outcome, columns.task) >= 0 && !isData ? columns : undefined;
}

/** The rows under the header, or all rows if they are `run,outcome,task` with none. */
function tableOf(rows: CsvLine[]): { columns: Columns; rows: CsvLine[] } | undefined {
  const header = rows.findIndex(columnsOf);
  if (header >= 0) {
    const heading = rows[header].cells.join();
    return {
      columns: columnsOf(rows[header])!,
      rows: rows.slice(header + 1).filter(({ cells }) => cells.join() !== heading),
    };
  }
  const isPlain = rows.some(({ cells: [, outcome = ""] }) => PASS.test(outcome) || FAIL.test(outcome));
  return isPlain ? { columns: { run: 0, outcome: 1, task: 2, reward: -1 }, rows } : undefined;
}

function rowOf({ cells, line }: CsvLine, columns: Columns, path: string): SheetRow {
  const refuse = (why: string) => new HindcastError(`${path}:${line}: ${why}.`);
  const [run, outcome, taskId, score] = [columns.run, columns.outcome, columns.task, columns.reward].map((
    at,
  ) => cells[at] || undefined);
  if (!run) throw refuse("the row names no run");
  if (outcome && !PASS.test(outcome) && !FAIL.test(outcome)) {
    throw refuse(`the outcome "${outcome}" is neither pass nor fail`);
  }
  const reward = score === undefined ? undefined : Number(score.replace(/^(0|-?\d+(?=,\d{1,2}$)),/, "$1."));
  if (!Number.isFinite(reward ?? 0)) throw refuse(`the reward "${score}" is not a number such as 0.5`);
  const label = {
    outcome: outcome ? withoutUndefined({ success: PASS.test(outcome), reward }) : undefined,
    taskId,
  };
  return { run, label: withoutUndefined(label), line };
}

export function parseLabelSheet(text: string, path: string): SheetRow[] {
  if (text.includes("\0")) throw new HindcastError(`${path}: not UTF-8 text; save it as "CSV UTF-8".`);
  let fault: unknown;
  for (const delimiter of [",", ";", "\t", "|"]) {
    let rows;
    try {
      rows = csvLines(text, { ...TRIMMED, delimiter });
    } catch (error) {
      fault ??= error;
      continue;
    }
    const table = tableOf(rows);
    if (table) return table.rows.map((row) => rowOf(row, table.columns, path));
  }
  throw new HindcastError(
    `${path}: ${fault ? messageOf(fault) : "found no header such as run,outcome,task"}.`,
  );
}
