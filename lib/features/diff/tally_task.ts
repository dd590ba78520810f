import { type Tally, tallyOf } from "./side.ts";
import { anchorsOf } from "../../catalog/copies.ts";
import { type MotifTask, serveMotifTask } from "../scan/motif_job.ts";

export type AnchoredTally = Tally & { anchors: string[] };

export const tallyTask: MotifTask<AnchoredTally> = {
  name: "tally",
  valueOf: (run, findings) => ({ ...tallyOf(run, findings), anchors: anchorsOf(run) }),
  startWorker: () => new Worker(import.meta.url, { type: "module" }),
};

if (import.meta.main) serveMotifTask(tallyTask);
