import { listOfRows } from "../../../model/listing.ts";
import type { Skipped } from "../../../model/result.ts";
import { groupDigits } from "../../../model/text.ts";
import { dateTime, dollars } from "../../../render/format.ts";
import { h } from "../../../render/html/markup.ts";
import { skippedBlocks } from "../../../render/left_out.ts";
import { readSessions } from "../../../store/sessions.ts";
import { countLink, emptyState, link, list, type ListColumn } from "../controls.ts";
import { addressWith } from "../draw.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

/** The sessions that hold any of the given runs, each counted over those alone. */
export async function sessionsPage(request: PageRequest): Promise<Page> {
  const skipped: Skipped[] = [];
  const sessions = readSessions(request.runs.set.project.store, skipped);
  const found = await request.runs.locate(sessions.flatMap(({ runs }) => runs));
  const rows = sessions.flatMap(({ name, created, runs }) => {
    const { totals } = listOfRows(runs.flatMap((run) => found.get(run)?.row() ?? []), []);
    if (totals.runs === 0) return [];
    const about = (page: string, show?: string) => addressWith(`/${page}`, { in: name, show });
    return [[
      link(about("runs"), request.clean(name)),
      dateTime(created),
      [countLink(totals.runs, about("runs")), totals.runs < runs.length && ` of ${groupDigits(runs.length)}`],
      countLink(totals.failed, about("runs", "failed")),
      dollars(totals.cost),
      [
        ["causes", "findings"].map((page) => [link(about(page), page), " · "]),
        link(addressWith("/diff", { after: name }), "compare"),
      ],
    ]];
  });
  const figures = ["runs", "failed", "cost"].map((title): ListColumn => [title, "hc-right"]);
  const table = rows.length
    ? list([["session"], ["started"], ...figures, ["", "hc-prose"]], rows)
    : emptyState("No session holds any of these runs. Save one with", "session start");
  const content = [h("h1", "Sessions"), table, request.view(skippedBlocks(skipped))];
  return { title: "Sessions", section: "Sessions", content };
}
