import { count } from "../../model/text.ts";
import type { SetupCheck, SetupResult } from "./results.ts";
import type { Block } from "../../render/blocks.ts";
import { type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";

const changeTexts = {
  added: toned("good", "added"),
  updated: toned("good", "updated"),
  removed: toned("good", "removed"),
  unchanged: toned("muted", "unchanged"),
  kept: toned("warn", "kept, with your edits"),
};
const statusTones = { ok: "good", optional: "warn", broken: "bad" } as const;

function setupView({ action, project, dryRun, files, note }: SetupResult): Block[] {
  const changed = files.filter(({ change }) => change !== "unchanged" && change !== "kept").length;
  const summary = changed
    ? `${dryRun ? "Dry run. Would change" : "Changed"} ${count(changed, "file")} in ${project}.`
    : `Nothing to change in ${project}.`;
  return block.all(
    block.text(summary),
    block.tableOf(files, [
      { title: "file", fit: "wrap", cell: ({ path }) => path },
      { title: "change", fit: "keep", cell: ({ change }) => changeTexts[change] },
    ]),
    note && block.remark(note, "warn"),
    action === "init" && !dryRun && block.next("Record your agent", "run -- <command>"),
  );
}

function checkView({ ok, findings }: SetupCheck): Block[] {
  const broken = findings.filter(({ status }) => status === "broken").length;
  const items = findings.map(({ name, status, detail, mend }): [string, Text] => [
    name,
    [toned(statusTones[status], detail), ...mend ? [". Run: ", toned("code", mend)] : []],
  ]);
  const verdict = ok ? "Nothing is broken." : `${count(broken, "part")} to mend.`;
  return [block.callout(ok ? "good" : "bad", verdict), { type: "facts", items }];
}

export const views = { setup: setupView, check: checkView };
