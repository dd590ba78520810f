import type { Command } from "commander";
import type { LoadOptions } from "../../../features/load/load.ts";
import { listSkills, scanSkills, showSkill, type SkillOptions } from "../../../features/skills/skills.ts";
import { PART_FILES, readPart, writeParts } from "../../../store/parts.ts";
import { examples, repeated, withJson, withLoadOptions } from "../options.ts";
import { print, printNote } from "../output.ts";

type Flags = SkillOptions & LoadOptions & { json?: boolean; out?: string };

async function show(name: string, flags: Flags): Promise<void> {
  const skill = await showSkill(name, flags);
  if (flags.out !== undefined) {
    writeParts(flags.out, { [PART_FILES.skill]: readPart(skill.path) ?? "" });
    await printNote(`Wrote ${PART_FILES.skill} in ${flags.out}. Edit it, and give that folder as --fix.`);
  }
  if (flags.json || flags.out === undefined) await print(skill, flags);
}

export function define(command: Command): void {
  const subcommand = (name: string, description: string) =>
    withJson(command.command(name).description(description))
      .option("--skills <folder>", "look for skills here too; repeatable", repeated);
  examples(command, "skill scan claude:", "skill show pdf --out edited/");

  const list = subcommand("ls", "List the project's skills")
    .action(async (flags: Flags) => print(await listSkills(flags), flags));
  examples(list, "skill ls", "skill ls --skills ~/.claude/skills");

  const one = subcommand("show", "Show a skill's description and instructions")
    .argument("<name>")
    .option("--out <folder>", "write a copy to edit and to try with --fix")
    .action(show);
  examples(one, "skill show pdf", "skill show pdf --out edited/");

  const scan = withLoadOptions(subcommand("scan", "Show which skills runs were offered, invoked and loaded"))
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: last)")
    .action(async (runs: string[], flags: Flags) =>
      print(await scanSkills(runs.length ? runs : "last", flags), flags)
    );
  examples(scan, "skill scan last", "skill scan claude: --since 7d");
}
