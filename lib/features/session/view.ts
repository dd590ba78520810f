import { count } from "../../model/text.ts";
import type { SessionList, SessionResult } from "./findings.ts";
import { type Block, toned } from "../../render/blocks.ts";
import { dateTime, number } from "../../render/format.ts";
import { scanView } from "../scan/view.ts";
import { listView } from "../list/view.ts";

export function sessionView({ name, created, folder, list, scan }: SessionResult): Block[] {
  return [
    { type: "heading", text: `Session ${name}`, note: dateTime(created) },
    ...scanView(scan),
    { type: "heading", text: "Runs" },
    ...listView({ ...list, skipped: [] }).filter(({ type }) => type !== "next"),
    { type: "text", text: toned("muted", `Each run's prompts, tools and summary are in ${folder}`) },
  ];
}

export function sessionListView({ sessions }: SessionList): Block[] {
  if (!sessions.length) {
    return [{ type: "text", text: "No sessions yet." }, {
      type: "next",
      label: "Start one",
      command: "session start <runs>",
    }];
  }
  return [
    {
      type: "text",
      text: `${count(sessions.length, "session")}. A session's name works wherever runs are named.`,
    },
    {
      type: "table",
      columns: [
        { title: "session", fit: "keep" },
        { title: "started" },
        { title: "runs", align: "right" },
        { title: "hits", align: "right" },
        { title: "commonest motif" },
      ],
      rows: sessions.map((
        { name, created, runs, hits, commonest },
      ) => [name, dateTime(created), number(runs), number(hits), commonest ?? ""]),
    },
  ];
}

export const views = { session: sessionView, sessions: sessionListView };
