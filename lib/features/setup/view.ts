import { count } from "../../model/text.ts";
import type { SetupCheck, SetupResult } from "./results.ts";
import { type Block, toned } from "../../render/blocks.ts";
import * as block from "../../render/build.ts";

const changeTones = {
  added: "good",
  updated: "good",
  removed: "good",
  unchanged: "muted",
  kept: "warn",
} as const;
const statusTones = { ok: "good", optional: "warn", broken: "bad" } as const;

function setupView({ action, project, dryRun, files, note }: SetupResult): Block[] {
  const changed = files.filter(({ change }) => change !== "unchanged" && change !== "kept").length;
  const rows = files.map((
    { path, change },
  ) => [path, toned(changeTones[change], change === "kept" ? "kept, with your edits" : change)]);
  const summary = changed
    ? `${dryRun ? "Dry run. Would change" : "Changed"} ${count(changed, "file")} in ${project}.`
    : `Nothing to change in ${project}.`;
  return block.all(
    block.text(summary),
    block.table({ file: "wrap", change: "keep" }, rows),
    note && block.remark(note, "warn"),
    action === "init" && !dryRun && block.next("Record your agent", "run -- <command>"),
  );
}

function checkView({ ok, findings }: SetupCheck): Block[] {
  const broken = findings.filter(({ status }) => status === "broken").length;
  return [
    block.callout(ok ? "good" : "bad", ok ? "Nothing is broken." : `${count(broken, "part")} to mend.`),
    {
      type: "facts",
      items: findings.map(({ name, status, detail, mend }) => [
        name,
        [toned(statusTones[status], detail), ...mend ? [". Run: ", toned("code", mend)] : []],
      ]),
    },
  ];
}

export const views = { setup: setupView, check: checkView };
