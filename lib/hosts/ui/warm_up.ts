import type { Library } from "./library/library.ts";
import { PageRequest } from "./page_request.ts";
import { hasFailures } from "./pages/causes.ts";
import { runPage } from "./pages/run.ts";
import { runsPage } from "./pages/runs.ts";

/** Reading a longer run takes more time than a page has. */
const VERY_LONG_RUN = 20_000;
const MOST_RUNS = 2;

/** With many runs, does before the first request what would make that slow, and sets the workers going. */
export async function warmUp(library: Library): Promise<void> {
  const runs = library.latest;
  if (!runs.isLarge) return;
  const request = new PageRequest(library, runs, new URL("http://localhost/"));
  const long = runs.set.members.filter((run) => run.own("length") > VERY_LONG_RUN).slice(0, MOST_RUNS);
  // A fault shows on the page that it concerns.
  await Promise.allSettled([
    runsPage(request),
    hasFailures(runs) && request.askSoon("causes", ""),
    request.askSoon("reviewOrder", ""),
    ...long.map(({ key }) => runPage(request, key)),
  ]);
  runs.withId("");
  runs.withKey("");
}
