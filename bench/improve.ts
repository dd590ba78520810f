// Calls from a cause to a fix, for `improve` and for the gepa package, with one scripted agent and one scripted
// proposer; and how often a search among useless edits claims a fix. Usage: improve.ts [searches for each cause]
//
// The agent takes ten calls a task. `improve` starts from 40 recorded runs, and runs no suite. gepa has its defaults,
// scores whole tasks, and is stopped the moment that its best candidate has the cure, which no user could know.

import { improve, loadTrajectories } from "../mod.ts";
import { seededRandom } from "../lib/stats/random.ts";
import { atRates, blindEdit, edit, faultyRun, read, scripted } from "../tests/replay/support.ts";
import { CAUSES, deskModel, deskRuns, motifOf, PROMPT, runDesk } from "../tests/support/support_desk.ts";
import { median, peerPython, printTable, root } from "./measure.ts";

const SEARCHES = Number(Deno.args[0] ?? 50);
const USELESS_SEARCHES = 10 * SEARCHES;
const GEPA_MOST_CALLS = 3000;

type Cause = keyof typeof CAUSES;
type Search = { calls: number; found: boolean; afterBaseline?: number };

/** Each edit is the cure one time in four, harmful one time in ten, and else useless. Each counts as a call. */
function scriptedProposer(cause: Cause, seed: number) {
  const random = seededRandom(1000 * (1 + Object.keys(CAUSES).indexOf(cause)) + seed);
  const proposer = {
    calls: 0,
    next(): string {
      const [chance, mark] = [random(), "!".repeat(++proposer.calls)];
      return (chance < 0.25 ? CAUSES[cause].rule : chance < 0.35 ? "Never use a tool" : "Take care") + mark;
    },
  };
  return proposer;
}

const cures = (cause: Cause, text = "") =>
  CAUSES[cause].cure.test(text) && !text.includes("Never use a tool");

async function withHindcast(cause: Cause, seed: number): Promise<Search> {
  const runs = await loadTrajectories(await deskRuns(cause, { seed: -seed }));
  const [fetch, proposer] = [deskModel(cause, seed), scriptedProposer(cause, seed)];
  const write = ({ instructions }: { instructions: string }) => ({
    edits: Array.from({ length: Number(/Write (\d+) edits/.exec(instructions)![1]) }, () => ({
      name: "edit",
      target: "system",
      new: proposer.next(),
    })),
  });
  const judge = { name: "scripted", ask: () => ({}), write };
  const { best } = await improve(runs, motifOf(cause), {
    judge,
    fetch,
    model: "openai:m",
    save: false,
    seed,
  });
  // Only the scripted proposer's cure counts, and not an edit that Hindcast made by itself.
  return {
    calls: fetch.calls + proposer.calls,
    found: best?.fix?.appendSystem?.startsWith(CAUSES[cause].rule) ?? false,
  };
}

/** gepa is stopped the moment that its best candidate has the cure, which no real user could know. */
async function withGepa(cause: Cause): Promise<Search[]> {
  const searches = new Map<
    number,
    Search & { fetch: ReturnType<typeof deskModel>; proposer: ReturnType<typeof scriptedProposer> }
  >();
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { seed, ask, prompt, tasks } = await request.json();
    const search = searches.getOrInsertComputed(seed, () => ({
      calls: 0,
      found: false,
      fetch: deskModel(cause, seed),
      proposer: scriptedProposer(cause, seed),
    }));
    if (ask === "edit") return Response.json(search.proposer.next());
    if (ask === "stop") {
      search.calls = search.fetch.calls + search.proposer.calls;
      search.afterBaseline ??= search.calls;
      search.found = cures(cause, prompt);
      return Response.json(search.found || search.calls >= GEPA_MOST_CALLS);
    }
    const scores = [];
    for (const task of tasks) {
      scores.push(Number((await runDesk(cause, task, search.fetch, { prompt })).outcome.success));
    }
    return Response.json(scores);
  });
  const args = [
    `${root}bench/support/gepa_search.py`,
    `http://127.0.0.1:${server.addr.port}`,
    PROMPT,
    `${SEARCHES}`,
  ];
  if (!(await new Deno.Command(peerPython!, { args }).spawn().status).success) throw new Error("gepa failed");
  return [...searches.values()].map(({ calls, found, afterBaseline = 0 }) => ({
    calls,
    found,
    afterBaseline: calls - afterBaseline,
  }));
}

function summary(searches: Search[]): (string | number)[] {
  if (!searches.length) return ["", ""];
  return [
    `${searches.filter(({ found }) => found).length} of ${searches.length}`,
    median(searches.map(({ calls }) => calls)),
  ];
}

const all: { cause: string; own: Search[]; peer: Search[] }[] = [];
for (const cause of Object.keys(CAUSES) as Cause[]) {
  const own = [];
  for (let seed = 1; seed <= SEARCHES; seed++) own.push(await withHindcast(cause, seed));
  all.push({ cause, own, peer: peerPython ? await withGepa(cause) : [] });
}
all.push({ cause: "all", own: all.flatMap(({ own }) => own), peer: all.flatMap(({ peer }) => peer) });
printTable(
  "From a cause to a fix, on a scripted agent of ten calls a task",
  ["cause", "improve found", "median calls", "gepa found", "median calls", "less its first validation"],
  all.map(({ cause, own, peer }) => [
    cause,
    ...summary(own),
    ...summary(peer),
    peer.length ? median(peer.map(({ afterBaseline = 0 }) => afterBaseline)) : "",
  ]),
);

/** The judge writes four new edits each time. They name the tasks that it was shown by letter, as no rule forbids. */
function uselessJudge() {
  let written = 0;
  const write = ({ data }: { data: unknown }) => {
    const shown = [...JSON.stringify(data).matchAll(/Fix task(\w)/g)].map(([, letter]) => letter).join("");
    const edit = () => ({ name: "edit", target: "system", new: `Mind <${shown}>${"!".repeat(++written)}` });
    return { edits: Array.from({ length: 4 }, edit) };
  };
  return { name: "scripted", ask: () => ({}), write };
}

function fittedToShown(text: string, chance: number) {
  const isCured = /Mind <(\w*)>/.exec(text)?.[1].includes(/Fix task(\w)/.exec(text)![1]);
  return !isCured && chance < 0.6 ? edit : read;
}

const tasks = await Promise.all([..."abcdefgh"].map((letter) => faultyRun(`task${letter}`)));
const useless = [
  ["no effect at a rate of 0.5, on one task", tasks.slice(0, 1), atRates({ control: 0.5 })],
  ["no effect at a rate of 0.5, on eight tasks", tasks, atRates({ control: 0.5 })],
  ["a full cure, but only of the tasks that the judge saw", tasks, fittedToShown],
] as const;
const claims = [];
for (const [name, runs, answer] of useless) {
  const searches: Search[] = [];
  for (let seed = 1; seed <= USELESS_SEARCHES; seed++) {
    const options = { judge: uselessJudge(), fetch: scripted(answer, seed), model: "openai:m", save: false };
    const { best, calls } = await improve(runs, blindEdit, { ...options, seed: -seed });
    searches.push({ calls, found: best !== undefined });
  }
  claims.push([name, ...summary(searches)]);
}
printTable("Searches among useless edits", ["the edits have", "false improved", "median calls"], claims);
