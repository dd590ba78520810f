import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";
import { dateTime, number } from "../../render/format.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { motifName } from "../common/motif_name.ts";
import { listView } from "../list/view.ts";
import { scanView } from "../scan/view.ts";
import type { SessionList, SessionResult } from "./findings.ts";

function sessionView({ name, created, folder, list, scan }: SessionResult): Block[] {
  return [
    block.heading(`Session ${name}`, dateTime(created)),
    ...scanView(scan),
    block.heading("Runs"),
    ...listView({ ...list, skipped: [] }).filter(({ type }) => type !== "next"),
    block.remark(`Each run's prompts, tools and summary are in ${folder}`),
  ];
}

function sessionListView({ sessions, skipped }: SessionList): Block[] {
  if (!sessions.length) {
    return [
      block.text("No sessions yet."),
      ...skippedBlocks(skipped),
      block.next("Start one", "session start <runs>"),
    ];
  }
  return [
    block.text(`${count(sessions.length, "session")}. A session's name works wherever runs are named.`),
    block.table(
      { session: "keep", started: "left", runs: "right", hits: "right", "commonest motif": "left" },
      sessions.map((
        { name, created, runs, hits, commonest },
      ) => [name, dateTime(created), number(runs), number(hits), commonest ? motifName(commonest) : ""]),
    ),
    ...skippedBlocks(skipped),
  ];
}

export const views = { session: sessionView, sessions: sessionListView };
