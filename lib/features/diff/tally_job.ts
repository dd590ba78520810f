import { motifJob, packFindings } from "../common/findings.ts";
import { profileOf } from "./profile.ts";

/** What a side takes from a run's file alone, and so can come from a worker or the catalog. */
export const tallyJob = motifJob(import.meta, "tally", (run, { hits, errors }) => {
  const examples = [...Map.groupBy(hits, ({ motif }) => motif).values()].map(([first]) => first);
  return { profile: profileOf(run, hits), ...packFindings({ hits: examples, errors }) };
});
