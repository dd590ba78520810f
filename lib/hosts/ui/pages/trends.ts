import type { Trend, Trends } from "../../../features/trends/types.ts";
import { views } from "../../../features/trends/view.ts";
import { listAlerts } from "../../../features/watch/list_alerts.ts";
import type { Alert } from "../../../features/watch/types.ts";
import { groupDigits } from "../../../model/text.ts";
import * as block from "../../../render/build.ts";
import { dateTime, firstNames } from "../../../render/format.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import {
  choice,
  countLink,
  emptyState,
  groupingFields,
  instantForm,
  link,
  list,
  type ListColumn,
  paged,
  scopeChoice,
  titleBar,
} from "../controls.ts";
import { addressWith, runPath, stepPath } from "../draw.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

const MOST_RATES = 6;
const PERIODS = { "1m": "minute", "1h": "hour", "1d": "day", "1w": "week" };
const STATES = { started: ["raised", "bad"], over: ["over", "good"], hit: ["hit", "warn"] };

/** The counts behind the charts of rates, the latest period first. */
function periodTable({ measures, axis, every }: Trends, request: PageRequest): Content {
  const weight = ({ type, shifts, value }: Trend) =>
    (type === "failures" ? 4 : shifts.length ? 2 : 0) + value;
  const rates = measures.filter(({ type }) => type === "failures" || type === "motif")
    .sort((a, b) => weight(b) - weight(a)).slice(0, MOST_RATES);
  const starts = [...new Set(measures.flatMap(({ points }) => points.map(({ at }) => at)))].sort((a, b) =>
    b - a
  );
  const [shown, pager] = paged(starts, request, { size: 40 });
  const rows = shown.map((at) => {
    const period = { in: request.within, [axis === "time" ? "period" : "positions"]: `${at}-${at + every}` };
    const counts = rates.map(({ type, name, points }) => {
      const point = points.find((point) => point.at === at);
      const href = addressWith("/runs", {
        ...period,
        ...type === "motif" ? { motif: name } : { show: "failed" },
      });
      return point &&
        [countLink(Math.round(point.value * point.runs), href), h("small", ` of ${groupDigits(point.runs)}`)];
    });
    return [
      link(addressWith("/runs", period), axis === "time" ? dateTime(at) : `run ${groupDigits(at + 1)}`),
      ...counts,
    ];
  });
  const columns = rates.map((
    { name },
    at,
  ): ListColumn => [request.clean(name), at > 1 ? "hc-right.hc-drop" : "hc-right"]);
  return rows.length > 0 &&
    h(
      "section",
      request.view([block.heading("Runs in each period")]),
      list([["from"], ...columns], rows),
      pager,
    );
}

/** An alert holds no text of a run. Its examples are links where they are served. */
function alertRow(alert: Alert, request: PageRequest): Content[] {
  const { runs } = request;
  const examples = (alert.state === "hit" ? [alert] : alert.examples).filter(({ key }) => runs.withKey(key));
  const links = examples.map((run, at) => [
    " ",
    link(
      alert.state === "hit" ? stepPath(runs, alert) : runPath(runs, run),
      alert.state === "hit" ? "Open" : `Example\u00a0${at + 1}`,
    ),
  ]);
  const [state, tone] = STATES[alert.state];
  return [dateTime(alert.time), h(`span.hc-${tone}`, state), [request.clean(alert.text), links]];
}

async function alertList(request: PageRequest): Promise<Content> {
  const { alerts, open } = await listAlerts(request.runs.call);
  if (alerts.length + open.length === 0) {
    return emptyState("No alerts have been raised. They come from", "watch");
  }
  // Hits are many, and would bury the incidents.
  const ordered = alerts.toSorted((a, b) => Number(a.state === "hit") - Number(b.state === "hit"));
  const [shown, pager] = paged(ordered, request, { name: "alerts", size: 10 });
  const headline = open.length
    ? block.callout("bad", `Still raised: ${firstNames(open, 5)}.`)
    : block.remark("No incident is under way.");
  return h(
    "section",
    request.view([block.heading("Alerts"), headline]),
    list(
      [["when"], ["state"], ["what happened", "hc-prose"]],
      shown.map((alert) => alertRow(alert, request)),
    ),
    pager,
  );
}

export async function trendsPage(request: PageRequest): Promise<Page> {
  const [by, every] = [request.param("by"), request.param("every")];
  const form = instantForm(
    "/trends",
    scopeChoice(request),
    choice("by", by, [["", "one line"], ...groupingFields(request).map((name) => [name, `by ${name}`])]),
    choice("every", every, [
      ["", "usual periods"],
      ...Object.entries(PERIODS).map(([value, unit]) => [value, `each ${unit}`]),
    ]),
  );
  const charts = await request.part(async () => {
    const trends = await request.ask("trends", request.within, by || undefined, every || undefined);
    return [h("section", request.view(views.trends(trends))), periodTable(trends, request)];
  });
  const content = [titleBar("Trends and alerts", form), await request.part(() => alertList(request)), charts];
  return { title: "Trends and alerts", section: "Trends", isList: true, content };
}
