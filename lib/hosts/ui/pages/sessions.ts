import { listOfRows } from "../../../model/listing.ts";
import { groupDigits } from "../../../model/text.ts";
import { readSessions } from "../../../store/sessions.ts";
import { dateTime, dollars } from "../../../render/format.ts";
import { h } from "../../../render/html/markup.ts";
import { emptyState, link, list } from "../controls.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

/** The sessions that hold any of the given runs, each counted over those alone. */
export async function sessionsPage(request: PageRequest): Promise<Page> {
  const sessions = readSessions(request.runs.set.project.store);
  const found = await request.runs.locate(sessions.flatMap(({ runs }) => runs));
  const rows = sessions.flatMap(({ name, created, runs }) => {
    const { totals } = listOfRows(runs.flatMap((run) => found.get(run)?.row() ?? []), []);
    if (totals.runs === 0) return [];
    const query = encodeURIComponent(name);
    return [[
      link(`/?in=${query}`, request.clean(name)),
      dateTime(created),
      `${groupDigits(totals.runs)}${totals.runs < runs.length ? ` of ${groupDigits(runs.length)}` : ""}`,
      totals.failed,
      dollars(totals.cost),
      [link(`/findings?in=${query}`, "findings"), " · ", link(`/diff?after=${query}`, "compare")],
    ]];
  });
  const figures = ["runs", "failed", "cost", ""].map((title): [string, string] => [title, "hc-right"]);
  const table = rows.length
    ? list([["session"], ["started"], ...figures], rows)
    : emptyState("No session holds any of these runs. Save one with", "session start");
  return { title: "Sessions", section: "Sessions", content: [h("h1", "Sessions"), table] };
}
