import { basename, dirname, relative, sep } from "node:path";
import type { Skill, SkillList, SkillScan, SkillText, SkillUse } from "../../model/skill.ts";
import { count } from "../../model/text.ts";
import type { StepRef } from "../../model/trajectory.ts";
import type { Block } from "../../render/blocks.ts";
import { stepLink, stepNumber, type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";

const MOST_STEPS = 6;

/** The folder of skills that a `SKILL.md` is in. */
function folderOf({ path }: Skill): string {
  return dirname(dirname(path));
}

/** The nearest folder above all of these skills that is no agent's own: as a rule, the project. */
function baseOf(skills: Skill[]): string {
  const holdsAll = (base: string) => skills.every((skill) => folderOf(skill).startsWith(base + sep));
  let base = dirname(folderOf(skills[0]));
  while (base !== dirname(base) && (basename(base).startsWith(".") || !holdsAll(base))) base = dirname(base);
  return base;
}

function skillListView({ skills, skipped }: SkillList): Block[] {
  if (!skills.length) {
    const text = "This project has no skills. Name a folder of them with --skills.";
    return [block.text(text), ...skippedBlocks(skipped)];
  }
  const base = baseOf(skills);
  const alike = Map.groupBy(skills, (skill) => JSON.stringify([skill.name, skill.description, skill.body]));
  const rows = [...alike.values()].map((copies) => {
    const [{ name, description }] = copies;
    const folders = new Set(copies.map((copy) => relative(base, folderOf(copy))));
    // One long cell, which a narrow page sets under the name.
    return [name, [`${description} `, toned("muted", `(in ${[...folders].join(", ")})`)]];
  });
  return [
    block.heading(count(rows.length, "skill"), `in ${base}`),
    block.table({ skill: "keep", "description and folders": "wrap" }, rows),
    ...skippedBlocks(skipped),
  ];
}

function skillView({ name, description, path, body }: SkillText): Block[] {
  return [block.heading(`Skill ${name}`, path), block.text(description), { type: "quote", text: body }];
}

/** One run's steps by number; for many runs, their share. */
function places(steps: StepRef[], runs: number): Text {
  if (!steps.length) return toned("muted", "no");
  if (runs > 1) return `${new Set(steps.map(({ trajectory }) => trajectory)).size} of ${runs}`;
  const links = steps.slice(0, MOST_STEPS).flatMap((step, at) =>
    at ? [", ", stepNumber(step)] : [stepLink(step)]
  );
  return steps.length > MOST_STEPS ? [...links, ` and ${steps.length - MOST_STEPS} more`] : links;
}

function firstUse({ invoked, loaded }: SkillUse): Text {
  const first = invoked.at(0) ?? loaded.at(0);
  return first ? [stepLink(first, `${first.trajectory.slice(0, 12)} step ${first.step}`)] : "";
}

function skillScanView({ runs, skills, skipped }: SkillScan): Block[] {
  const used = skills.filter(({ invoked, loaded }) => invoked.length + loaded.length > 0).length;
  const text = `${count(runs, "run")} used ${used} of ${count(skills.length, "skill")}.`;
  const table = block.tableOf(skills, [
    { title: "skill", fit: "wrap", cell: ({ name }) => name },
    { title: "offered", fit: "wrap", cell: ({ offered }) => places(offered, runs) },
    { title: "invoked", fit: "wrap", cell: ({ invoked }) => places(invoked, runs) },
    { title: "loaded", fit: "wrap", cell: ({ loaded }) => places(loaded, runs) },
    runs > 1 && { title: "used at", fit: "drop", cell: firstUse },
  ]);
  return block.all(block.callout("strong", text), table, skippedBlocks(skipped));
}

export const views = { skill: skillView, skills: skillListView, "skill-scan": skillScanView };
