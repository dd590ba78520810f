import { sharedJob } from "./workers.ts";

/** Every job gives the heads of its runs. This one gives nothing else. */
export const headsJob = sharedJob(import.meta, () => ({ names: [], map: () => 0 }));
