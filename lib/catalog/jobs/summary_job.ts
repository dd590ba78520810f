import { rowOf, type RunRow } from "../../model/listing.ts";
import { anchorsOf } from "../copies.ts";
import type { Job } from "./job.ts";
import { serveJob } from "./workers.ts";

export interface Summarized {
  row: RunRow;
  anchors: string[];
}

export const summaryJob: Job<Summarized> = {
  map: (run) => ({ row: rowOf(run), anchors: anchorsOf(run) }),
  pure: {
    name: "summary",
    startWorker: () => new Worker(import.meta.url, { type: "module" }),
  },
};

if (import.meta.main) serveJob(() => summaryJob);
