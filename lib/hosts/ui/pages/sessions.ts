import { listOfRows } from "../../../model/listing.ts";
import { groupDigits } from "../../../model/text.ts";
import { readSessions } from "../../../store/sessions.ts";
import { dateTime, dollars } from "../../../render/format.ts";
import { h } from "../../../render/html/markup.ts";
import { emptyState, link, list } from "../controls.ts";
import type { Page } from "../layout.ts";
import type { Visit } from "../visit.ts";

/** The sessions that hold any of the given runs, each counted over those alone. */
export async function sessionsPage(visit: Visit): Promise<Page> {
  const find = await visit.library.finder();
  const rows = readSessions(visit.library.store).flatMap(({ name, created, runs }) => {
    const { totals } = listOfRows(runs.flatMap((run) => find(run) ?? []), []);
    if (totals.runs === 0) return [];
    const query = encodeURIComponent(name);
    return [[
      link(`/?in=${query}`, visit.clean(name)),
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
