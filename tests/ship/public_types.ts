// Only type-checked, never run. An expected error that does not occur fails the check too.

import * as z from "zod";
import * as hc from "../../mod.ts";
import { checkOptions } from "../../lib/features/common/options.ts";

interface TypedMessage {
  role: "user" | "assistant";
  content: string;
}
interface TypedLog {
  messages: TypedMessage[];
}
declare const typed: TypedLog;
declare const parsed: Record<string, unknown>;

const run = await hc.loadTrajectory("run.json");
const runs = await hc.loadTrajectories(["a.json", new URL("file:///b.json"), run]);
const diagnosis = await hc.diagnose(run);

await hc.loadTrajectory(new Uint8Array());
await hc.loadTrajectory([{ role: "user", content: "Hi." }]);
await hc.loadTrajectory({ task: "Greet.", messages: [{ role: "user", content: "Hi." }] });
await hc.loadTrajectories([typed, typed.messages, parsed, [parsed], JSON.parse("{}")]);
await hc.scanMotif(hc.streamTrajectories("logs"));
await hc.scanMotif(hc.loadTrajectories("logs"));
await hc.scanMotif(new Set(runs));
await hc.scanMotif({ ...run, outcome: { success: true } });
// @ts-expect-error A promise of a number holds no run.
await hc.scanMotif(Promise.resolve(1));
// @ts-expect-error Nor does a date,
await hc.scanMotif(new Date());
// @ts-expect-error a function,
await hc.scanMotif(() => run);
// @ts-expect-error a chart's sums,
await hc.scanMotif(diagnosis.cusum);
// @ts-expect-error or a list of numbers.
await hc.scanMotif([1, 2]);

const diff: Promise<hc.Diff> = hc.diffDecisions(await hc.saveBaseline(runs), runs, { budget: { cost: 0.2 } });
// @ts-expect-error A diff is a promise, even of loaded runs.
console.log(diff, hc.diffDecisions(run, run).material);

// @ts-expect-error The option is `dryRun`.
await hc.replay(run, 1, { dryrun: true });
// @ts-expect-error There is no such format.
await hc.exportRuns(runs, { format: "xml" });

const judge: hc.Judge = {
  name: "mine",
  ask: (_data, questions: Record<string, hc.Question>) => ({ [Object.keys(questions)[0]]: 1 }),
  write: (task: hc.WritingTask) => Promise.resolve(task.data),
};
await hc.diagnose(run, { judge });
await hc.experiment(runs, "blind-edit", { judge });
// @ts-expect-error A judge needs `ask`.
await hc.scanMotif(runs, "asked", { judge: { name: "mine" } });

// An interface and its schema must have the same options, of the same types.
const schema = z.strictObject({ side: z.enum(["old", "new"]).optional() });
checkOptions({} as { side?: "old" | "new" }, schema);
// @ts-expect-error The schema lacks an option.
checkOptions({} as { side?: "old" | "new"; top?: number }, schema);
// @ts-expect-error The interface lacks one.
checkOptions({} as { side?: "old" | "new" }, schema.extend({ top: z.number().optional() }));
// @ts-expect-error The interface takes more than the schema.
checkOptions({} as { side?: string }, schema);
// @ts-expect-error It takes less.
checkOptions({} as { side?: "old" }, schema);

// Results go into the next function as they are.
const listed = await hc.listRuns(runs, { where: "agent=support", by: "model" });
const { hits: found } = await hc.scanMotif(listed);
await hc.diagnose(listed.runs[0]);
await hc.replay(found[0], { dryRun: true });
await hc.annotate(diagnosis.suspects[0], "blind-edit");
const asked: hc.QueryResult = await hc.query(listed.runs, "select key from runs");
hc.chart(asked);
await hc.scanMotif(asked);
