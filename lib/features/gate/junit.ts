import { cleanLine, type Privacy } from "../../render/clean.ts";
import { type Case, type CiReport, firstLines } from "./report.ts";

const MOST_LINES = 100;

/** XML 1.0 has no way to write U+FFFE and U+FFFF; `cleanLine` has spelled out the other forbidden characters. */
function escaped(text: string): string {
  return text.replace(/[\ufffe\uffff]/g, "\ufffd").replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

export function junitOf({ command, verdict, cases, notes }: CiReport, privacy: Privacy): string {
  const xml = (text: string) => escaped(cleanLine(text, privacy));
  const body = (lines: string[]) => firstLines(lines, MOST_LINES).map(xml).join("\n");
  const suite = `hindcast ${command}`;
  const testcase = ({ name, status, message, evidence }: Case) => {
    const open = `    <testcase classname="${suite.replaceAll(" ", ".")}" name="${xml(name)}" time="0"`;
    if (status === "passed" && evidence.length === 0) return `${open}/>`;
    const tag = { passed: "system-out", failed: "failure", error: "error" }[status];
    const attributes = status === "passed" ? "" : ` type="${xml(name)}" message="${xml(message)}"`;
    return `${open}>\n      <${tag}${attributes}>${body([message, ...evidence])}</${tag}>\n    </testcase>`;
  };
  const { failed = [], error = [] } = Object.groupBy(cases, ({ status }) => status);
  const totals =
    `name="${suite}" tests="${cases.length}" failures="${failed.length}" errors="${error.length}"`;
  return [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<testsuites ${totals} time="0">`,
    `  <testsuite ${totals} skipped="0" time="0">`,
    ...cases.map(testcase),
    `    <system-out>${body([verdict, ...notes])}</system-out>`,
    `  </testsuite>`,
    `</testsuites>\n`,
  ].join("\n");
}
