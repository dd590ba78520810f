// The runs that an address asks for. Every count in the UI links to such an address.

import type { Member } from "../../catalog/member.ts";
import { valueBy } from "../../catalog/row_query.ts";
import { NONE } from "../../features/grid/grid.ts";
import { wordTests } from "../../features/list/words.ts";
import type { Hit } from "../../model/motif.ts";
import { excerpt } from "../../model/text.ts";
import { dateTime } from "../../render/format.ts";
import { PLACEHOLDER } from "../../redact/redact.ts";
import { FIELD } from "./draw.ts";
import type { PageRequest } from "./page_request.ts";
import { causeNamed, UNEXPLAINED } from "./pages/causes.ts";
import { hitsOf } from "./pages/motifs.ts";

type Test = (run: Member) => boolean;

/** One condition of the address. Those with no control of their own have a `label`. */
export interface Filter {
  param: string;
  label?: string;
  test: Test;
}

const counted = new WeakMap<Hit[], Map<string, number>>();

/** How many hits each run has, by its key. */
export function hitCounts(hits: Hit[]): Map<string, number> {
  return counted.getOrInsertComputed(hits, () => {
    const counts = new Map<string, number>();
    for (const { key } of hits) counts.set(key, (counts.get(key) ?? 0) + 1);
    return counts;
  });
}

function among(cited: { key?: unknown }[]): Test {
  const keys = new Set(cited.map(({ key }) => key));
  return ({ key }) => keys.has(key);
}

export const SHOWN: Record<string, (request: PageRequest) => Test | Promise<Test>> = {
  "failed": () => ({ outcome }) => outcome?.success === false,
  "passed": () => ({ outcome }) => outcome?.success === true,
  "with an outcome": () => ({ outcome }) => outcome !== undefined,
  "no outcome": () => ({ outcome }) => !outcome,
  "with hits": async (request) => among((await request.ask("scan", "")).hits),
  "with errors": () => (run) => run.own("errors") > 0,
};

/** A period is `start-end`: times, or under `positions`, places in the order in which the runs were given. */
function between(value: string, placeOf: (run: Member) => number | undefined): Test {
  const [start, end] = value.split("-").map(Number);
  return (run) => placeOf(run)! >= start && placeOf(run)! < end;
}

type Maker = (value: string, request: PageRequest) => Promise<[label: string | undefined, Test]>;

const MAKERS: Record<string, Maker> = {
  async in(name, { runs }) {
    const members = new Set((await runs.select(name)).members);
    return [`in ${name}`, (run) => members.has(run)];
  },
  show: async (
    name,
    request,
  ) => [undefined, Object.hasOwn(SHOWN, name) ? await SHOWN[name](request) : () => true],
  model: (name) => Promise.resolve([undefined, (run) => run.own("models").includes(name)]),
  motif: async (name, request) => [`with ${name}`, among((await hitsOf(request, name)).hits)],
  async cause(name, request) {
    if (name === UNEXPLAINED) {
      return ["unexplained", among((await request.ask("causes", request.within)).unexplained)];
    }
    const cause = await causeNamed(request, name);
    return [cause.name, among(cause.runs)];
  },
  async agent(name, request) {
    const { runs } = await causeNamed(request, request.param("cause"));
    return [`agent: ${name}`, among(runs.filter(({ agent = "" }) => request.redact(agent) === name))];
  },
  async showing(name, request) {
    const cause = await causeNamed(request, name);
    return [`showing: ${cause.name}`, among((cause.seen?.keys ?? []).map((key) => ({ key })))];
  },
  async sql(sql, request) {
    const { rows } = await request.ask("sql", sql);
    const cited = rows.map(({ key, trajectory }) => ({
      key: key ?? request.runs.withId(String(trajectory))?.key,
    }));
    return [excerpt(sql, 60), among(cited)];
  },
  period(value) {
    const label = value.split("-").map((time) => dateTime(Number(time))).join(" to ");
    return Promise.resolve([label, between(value, (run) => run.own("start"))]);
  },
  async positions(value, request) {
    const places = new Map(
      (await request.runs.select(request.within)).members.map((run, place) => [run, place]),
    );
    const [start, end] = value.split("-").map(Number);
    return [`runs ${start + 1} to ${Math.min(end, places.size)}`, between(value, (run) => places.get(run))];
  },
};

export async function filtersOf(request: PageRequest): Promise<Filter[]> {
  const { members } = request.runs.set;
  const filters: Filter[] = [];
  for (const [param, value] of request.url.searchParams) {
    if (!value) continue;
    if (param.startsWith(FIELD)) {
      const field = param.slice(FIELD.length);
      const ownValueOf = valueBy(field, members);
      // A link has placeholders where the value has secrets.
      const valueOf = PLACEHOLDER.test(value)
        ? (run: Member) => request.redact(ownValueOf(run) ?? NONE)
        : ownValueOf;
      // A cause names a task that has no id by its start.
      const start = field === "task" && value.endsWith("…") ? value.slice(0, -1) : undefined;
      const test: Test = (run) =>
        start ? valueOf(run)?.startsWith(start) === true : (valueOf(run) ?? NONE) === value;
      filters.push({ param, label: `${field}: ${excerpt(value, 60)}`, test });
    } else if (Object.hasOwn(MAKERS, param)) {
      const [label, test] = await MAKERS[param](value, request);
      filters.push({ param, label, test });
    }
  }
  return [...filters, ...wordTests(request.param("q"), members).map((test) => ({ param: "q", test }))];
}
