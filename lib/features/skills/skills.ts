import { HindcastError } from "../../model/error.ts";
import type { Skipped } from "../../model/result.ts";
import { stepRefOf } from "../../model/run_name.ts";
import type { SkillList, SkillOptions, SkillScan, SkillText, SkillUse } from "../../model/skill.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, projectOptions, type Runs } from "../common/load_options.ts";
import { checkOptions, optionsFor, repeated } from "../common/options.ts";
import { streamRuns } from "../common/runs.ts";

const views = () => import("./view.ts");

export const skillOptions = projectOptions.extend({
  skills: repeated("<folder>", "look for skills here too"),
});
export const skillScanOptions = loadOptions.extend(skillOptions.shape);

/**
 * The Agent Skills in the project: in `skills/`, and in the folders of coding agents, such as `.claude/skills/`.
 *
 * @example
 * ```ts
 * import { listSkills } from "@hindcast/toolkit";
 *
 * for (const { name, description } of (await listSkills()).skills) console.log(name, description);
 * ```
 */
export async function listSkills(options: SkillOptions = {}): Promise<SkillList> {
  options = checkOptions(options, skillOptions);
  const { findSkills } = await import("../../store/skills.ts");
  const skipped: Skipped[] = [];
  return displayable({ kind: "skills", skills: findSkills(options, skipped), skipped }, options, views);
}

/**
 * One skill, with its instructions.
 *
 * @example
 * ```ts
 * import { listSkills, showSkill } from "@hindcast/toolkit";
 *
 * for (const { name } of (await listSkills()).skills) console.log((await showSkill(name)).body);
 * ```
 */
export async function showSkill(name: string, options: SkillOptions = {}): Promise<SkillText> {
  const skill = (await listSkills(options)).skills.find((skill) => skill.name === name);
  if (skill) return displayable({ kind: "skill", ...skill }, { ...options }, views);
  throw new HindcastError(
    `There is no skill "${name}". See them with "hindcast skill ls", or name its folder with --skills.`,
  );
}

/**
 * Which skills some runs were offered, which they invoked, and where the instructions were loaded.
 *
 * @example
 * ```ts
 * import { scanSkills } from "@hindcast/toolkit";
 *
 * const { skills } = await scanSkills([
 *   { role: "system", content: "Available skills:\n- pdf: Fills in forms." },
 *   { role: "user", content: "Fill in form.pdf." },
 *   { role: "assistant", content: "I cannot open that." },
 * ]);
 * console.log(skills.filter(({ offered, invoked }) => offered.length && !invoked.length));
 * ```
 */
export async function scanSkills(runs: Runs, options: SkillOptions & LoadOptions = {}): Promise<SkillScan> {
  options = checkOptions(options, skillScanOptions);
  const [{ skillsIn }, { skills: known, skipped }] = await Promise.all([
    import("./skill_use.ts"),
    listSkills(optionsFor(skillOptions, options)),
  ]);
  const uses = new Map<string, SkillUse>();
  const useOf = (name: string) => uses.getOrInsert(name, { name, offered: [], invoked: [], loaded: [] });
  for (const { name, path } of known) useOf(name).path ??= path;
  let count = 0;
  for await (const run of streamRuns(runs, options, skipped)) {
    count++;
    for (const { name, use, step } of skillsIn(run, known)) {
      useOf(name)[use].push(stepRefOf(run, step));
    }
  }
  const used = ({ invoked, loaded }: SkillUse) => invoked.length + loaded.length;
  const skills = [...uses.values()].sort((a, b) => used(b) - used(a) || b.offered.length - a.offered.length);
  return displayable({ kind: "skill-scan", runs: count, skills, skipped }, options, views);
}
