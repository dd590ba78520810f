import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { dateTime } from "../../render/format.ts";
import { motifName } from "../common/motif_name.ts";
import type { Alert, AlertList } from "./types.ts";

const MOST_SHOWN = 10;

function alertView({ state, time, text }: Alert): Block[] {
  const line = [`${dateTime(time)}  `, quoted(text)];
  return [state === "hit" ? block.text(line) : block.callout(state === "over" ? "good" : "bad", line)];
}

function section(noun: string, alerts: Alert[]): block.Parts {
  const note = alerts.length > MOST_SHOWN ? `the latest ${MOST_SHOWN}; --json gives them all` : undefined;
  return alerts.length > 0 &&
    [block.heading(count(alerts.length, noun), note), alerts.slice(0, MOST_SHOWN).map(alertView)];
}

function alertsView({ alerts, open }: AlertList): Block[] {
  if (alerts.length + open.length === 0) {
    return [block.text("No alerts have been raised."), block.next("Watch an agent", "watch")];
  }
  const { hits = [], incidents = [] } = Object.groupBy(
    alerts,
    ({ state }) => state === "hit" ? "hits" : "incidents",
  );
  return block.all(
    block.text(
      open.length
        ? open.map((name, at) => motifName(name, at ? ", " : "Still raised: "))
        : "No incident is under way.",
    ),
    section("alert", incidents),
    section("hit", hits),
    block.next("See the rates over time", "trends"),
  );
}

export const views = { alert: alertView, alerts: alertsView };
