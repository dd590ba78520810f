import { cleanLine, type Privacy } from "../../render/clean.ts";
import { type CiReport, firstLines } from "./case.ts";

const MOST_EVIDENCE = 10;

/** The message of a failed assertion. */
export function failureText({ verdict, cases }: CiReport, privacy: Privacy): string {
  const lines = cases.filter(({ status }) => status === "failed").flatMap(({ name, message, evidence }) => [
    `  ${name}: ${message}`,
    ...firstLines(evidence, MOST_EVIDENCE).map((line) => `    ${line}`),
  ]);
  return [verdict, ...lines].map((line) => cleanLine(line, privacy)).join("\n");
}
