import type { Hit } from "../../model/motif.ts";
import { count, excerpt, groupDigits } from "../../model/text.ts";
import { dollars, duration, firstNames, percent } from "../../render/format.ts";
import { argumentOf, describeContext, diffCommand } from "../trends/wording.ts";
import type { Incident } from "./monitors.ts";
import type { WatchStatus } from "./types.ts";

const quoting = (text?: string) => text ? [`"${excerpt(text, 300)}"`] : [];

function subjectOf({ type, name, limit }: Incident): [subject: string, what: string] {
  if (type === "cost") return ["Cost", `cost over ${dollars(limit)}`];
  if (type === "errors") return ["The error rate", "had an error in a model call or in code"];
  if (type === "latency") return ["Latency", `waited over ${duration(limit)} for each model call`];
  return type === "failures" ? ["The failure rate", "failed"] : [`The rate of ${name}`, "had it"];
}

/** `evidence` is a run's text, given only if the user has asked for that. */
export function describeIncident(incident: Incident, evidence?: string): string {
  const { state, hits, runs, usual, examples } = incident;
  const [subject, what] = subjectOf(incident);
  const figures = `${groupDigits(hits)} of the last ${count(runs, "run")} ${what} (${percent(hits / runs)})`;
  const edit = diffCommand(incident.changes);
  return [
    state === "started" ? `ALERT: ${subject} rose:` : `Resolved: ${subject} is back to normal:`,
    `${figures}, against a usual ${percent(usual)}.`,
    ...describeContext(incident),
    ...quoting(evidence),
    ...examples.length ? [`See the latest: hindcast inspect ${argumentOf(examples.at(-1)!)}`] : [],
    ...edit ? [`${examples.length ? "and" : "See"} the edit: hindcast ${edit}`] : [],
  ].join(" ");
}

export function describeHit(hit: Hit, withText?: boolean): string {
  const where = `hindcast inspect ${argumentOf(hit)} --step ${hit.step}`;
  return [`${hit.motif} fired.`, ...quoting(withText ? hit.note : undefined), `See: ${where}`].join(" ");
}

export function describeStatus({ runs, withHits, motifs, outcomes, failed, incidents }: WatchStatus): string {
  const commonest = Object.entries(motifs).sort((a, b) => b[1] - a[1])
    .map(([name, hit]) => `${name} in ${groupDigits(hit)}`);
  const hits = withHits
    ? `${groupDigits(withHits)} with mistakes (${firstNames(commonest, 3)})`
    : "no mistakes found";
  const judged = outcomes ? `${groupDigits(failed)} of ${count(outcomes, "outcome")} failed` : "no outcomes";
  const open = incidents.length ? ` Still raised: ${firstNames(incidents, 5)}.` : "";
  return `Scanned ${count(runs, "run")}: ${hits}; ${judged}.${open}`;
}
