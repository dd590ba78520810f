import * as z from "zod";
import { PART_FILES, readPart, writeParts } from "../../store/parts.ts";
import { command, runsOrLast } from "../common/command.ts";
import { flag, localPath } from "../common/options.ts";
import { printNote } from "../common/terminal.ts";
import { listSkills, scanSkills, showSkill, skillOptions, skillScanOptions } from "./skills.ts";

export const commands = {
  "skill ls": command({
    description: "List the project's skills",
    options: skillOptions,
    examples: ["skill ls", "skill ls --skills ~/.claude/skills"],
    run: (_, options) => listSkills(options),
  }),
  "skill show": command({
    description: "Show a skill's description and instructions",
    args: { name: z.string() },
    options: skillOptions,
    flags: { out: flag("<folder>", "write a copy to edit and to try with --fix", localPath) },
    examples: ["skill show pdf", "skill show pdf --out edited/"],
    async run({ name, out, json }, options) {
      const skill = await showSkill(name, options);
      if (out === undefined) return skill;
      writeParts(out, { [PART_FILES.skill]: readPart(skill.path) ?? "" });
      await printNote(`Wrote ${PART_FILES.skill} in ${out}. Edit it, and give that folder as --fix.`);
      if (json) return skill;
    },
  }),
  "skill scan": command({
    description: "Show which skills runs were offered, invoked and loaded",
    args: { runs: runsOrLast },
    options: skillScanOptions,
    examples: ["skill scan last", "skill scan claude: --since 7d"],
    run: ({ runs }, options) => scanSkills(runs, options),
  }),
};
