import { excerpt } from "../../model/text.ts";
import { cleanLine, type Privacy } from "../../render/clean.ts";
import { type CiReport, firstLines, type Table } from "./report.ts";

const MOST_EVIDENCE = 10;
const MOST_NOTES = 20;
const LONGEST_LINE = 600;
/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST = 60_000;

const HEADINGS = { passed: "passed", failed: "failed", error: "could not check" };
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** An underscore inside a word is only an underscore, so names stay readable in the source too. */
function escaped(text: string): string {
  return text
    // An invisible space keeps a forge from making a link or a mention, which it does after unescaping.
    .replace(/@|#(?=\d)|:(?=\/\/)|www(?=\.)/gi, "$&\u200b")
    .replace(
      /[&<>\\`*[\]|~$]|(?<![a-z\d])_|_(?![a-z\d])|^#|^[+=-](?!\d)|(?<=^\d{1,9})[.)](?= )/gi,
      (mark) => ENTITIES[mark] ?? `&#${mark.charCodeAt(0)};`,
    );
}

export function markdownOf(report: CiReport, privacy: Privacy): string {
  const { command, status, verdict, cases, table, notes } = report;
  const text = (raw: string) => escaped(excerpt(cleanLine(raw, privacy), LONGEST_LINE));
  const list = (lines: string[], most: number) =>
    firstLines(lines, most).map((line) => `- ${text(line)}`).join("\n");
  const row = (cells: string[]) => `| ${cells.map(text).join(" | ")} |`;
  const tableText = (table?: Table) =>
    table?.rows.length &&
    [row(table.columns), `|${" --- |".repeat(table.columns.length)}`, ...table.rows.map(row)].join("\n");
  const found = cases.filter(({ status, evidence }) => status === "failed" || evidence.length > 0)
    .sort((a, b) => Number(b.status === "failed") - Number(a.status === "failed"));
  const sections = [
    `## hindcast ${command}: ${HEADINGS[status]}`,
    text(verdict),
    tableText(table),
    ...(report.sections ?? []).filter(({ table, lines }) => table?.rows.length || lines.length)
      .flatMap((
        { title, table, lines },
      ) => [`### ${text(title)}`, tableText(table), list(lines, MOST_NOTES)]),
    ...found.flatMap(({ name, status, message, evidence }) => [
      `### ${text(name)}${status === "failed" ? " (failed)" : ""}`,
      text(message),
      list(evidence, MOST_EVIDENCE),
    ]),
    notes.length && `### Notes\n\n${list(notes, MOST_NOTES)}`,
  ];
  const whole = `${sections.filter(Boolean).join("\n\n")}\n`;
  if (whole.length <= LONGEST) return whole;
  const kept = whole.slice(0, whole.lastIndexOf("\n", LONGEST));
  return `${kept}\n\n… The rest is too long for a pull request.\n`;
}
