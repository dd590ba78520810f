import { sharedJob } from "../../catalog/jobs/workers.ts";
import { redactValue } from "../../redact/redact.ts";
import { extractFiles, extractOf } from "../extract/parts.ts";

/** The files that a session keeps of each run, by name. */
export const extractJob = sharedJob(import.meta, () => ({
  names: ["extract"],
  redacts: true,
  map: (run, { redact }) => extractFiles(redactValue(extractOf(run), redact)),
}));
