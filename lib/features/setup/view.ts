import { count } from "../../model/text.ts";
import type { SetupCheck, SetupResult } from "./results.ts";
import { type Block, toned } from "../../render/blocks.ts";

const changeTones = {
  added: "good",
  updated: "good",
  removed: "good",
  unchanged: "muted",
  kept: "warn",
} as const;
const statusTones = { ok: "good", optional: "warn", broken: "bad" } as const;

export function setupView({ action, project, dryRun, files, note }: SetupResult): Block[] {
  const changed = files.filter(({ change }) => change !== "unchanged" && change !== "kept").length;
  const table: Block = {
    type: "table",
    columns: [{ title: "file", fit: "wrap" }, { title: "change", fit: "keep" }],
    rows: files.map((
      { path, change },
    ) => [path, toned(changeTones[change], change === "kept" ? "kept, with your edits" : change)]),
  };
  return [
    {
      type: "text",
      text: changed
        ? `${dryRun ? "Dry run. Would change" : "Changed"} ${count(changed, "file")} in ${project}.`
        : `Nothing to change in ${project}.`,
    },
    ...files.length ? [table] : [],
    ...note ? [{ type: "text" as const, text: toned("warn", note) }] : [],
    ...action === "init" && !dryRun
      ? [{ type: "next" as const, label: "Record your agent", command: "run -- <command>" }]
      : [],
  ];
}

export function checkView({ ok, findings }: SetupCheck): Block[] {
  const broken = findings.filter(({ status }) => status === "broken").length;
  return [
    {
      type: "callout",
      tone: ok ? "good" : "bad",
      text: ok ? "Nothing is broken." : `${count(broken, "part")} to mend.`,
    },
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
