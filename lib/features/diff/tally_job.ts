import { firstOfEachMotif, motifJob, packFindings } from "../common/findings.ts";
import { profileOf } from "./profile.ts";

/** A run's profile and first hits. They depend on its file alone, so workers and the catalog can supply them. */
export const tallyJob = motifJob(import.meta, "tally", (run, { hits, errors }) => {
  return { profile: profileOf(run, hits), ...packFindings({ hits: firstOfEachMotif(hits), errors }) };
});
