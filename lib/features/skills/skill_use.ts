// Finds skills in a run: by the marks that agents put on them, and by the text of those on disk.

import { asObject, asString } from "../../model/json.ts";
import type { Skill } from "../../model/skill.ts";
import { focusedSteps, inputText } from "../../model/steps.ts";
import type { Step, ToolCall, Trajectory } from "../../model/trajectory.ts";

const NAME = "(\\w[\\w.:-]{0,127})";
const CATALOG = /available[ _]skills|skills are available/i;
const TAGGED_ENTRY = new RegExp(`<skill>\\s*<name>\\s*${NAME}\\s*</name>\\s*<description>`, "g");
const LISTED_ENTRY = new RegExp(`^ {0,4}[-*] [*\`]{0,2}${NAME}[*\`]{0,2}(?:: | \\(|$)`);
const SKILL_TOOL = /(?:^|__)(?:(?:activate|load|use|invoke|read|get)_?)?skill$/i;
const SKILL_FILE = /[\\/](\w[\w.-]{0,127})[\\/]{1,2}SKILL\.md/g;
const WRITING_TOOL = /write|edit|patch|create|replace/i;
const LOAD_MARKS = [
  /^Base directory for this skill: .{0,999}[\\/](\w[\w.-]{0,127})[\\/]?$/gm,
  new RegExp(`<(?:skill_content|activated_skill) name="${NAME}"`, "g"),
  new RegExp(`^<skill>\\s*<name>${NAME}</name>\\s*<path>`, "g"),
  // The file itself, with or without line numbers.
  /---\r?\n.{0,12}name: ([\w.-]+)\r?\n.{0,12}description:/g,
];
/** Shorter lines, such as headings, are in many texts by chance. */
const DISTINCTIVE_LENGTH = 24;
const MOST_LINES = 20;

interface Sighting {
  name: string;
  use: "offered" | "invoked" | "loaded";
  step: number;
}

function namesIn(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), ([, name]) => name);
}

/** A catalog is in tags, or is the list that follows its heading. */
function catalogIn(text: string): string[] {
  const heading = text.search(CATALOG);
  if (heading < 0) return [];
  const lists = text.slice(heading).split(/\n#|\n</).filter((section) =>
    CATALOG.test(section.split("\n", 1)[0])
  );
  const entries = lists.flatMap((section) => section.split(/\n\n(?![-*] )/, 1)[0].split("\n"));
  return [...namesIn(text, TAGGED_ENTRY), ...entries.flatMap((line) => line.match(LISTED_ENTRY)?.[1] ?? [])];
}

function askedFor(call: ToolCall): string[] {
  if (!SKILL_TOOL.test(call.name)) {
    return WRITING_TOOL.test(call.name) ? [] : namesIn(inputText(call), SKILL_FILE);
  }
  const { skill, name, skill_name, command } = asObject(call.input);
  const asked = asString(skill ?? name ?? skill_name ?? command);
  return asked ? [asked.replace(/^\//, "")] : [];
}

/** The ends of a text's long lines: agents put numbers before them, and tools may give them as JSON. */
function lineEnds(text: string): Set<string> {
  const lines = text.split(/\n|\\n/).map((line) => line.trim()).filter((line) =>
    line.length >= DISTINCTIVE_LENGTH
  );
  return new Set(lines.map((line) => line.slice(-DISTINCTIVE_LENGTH)));
}

/** Names the skills whose instructions a text holds. Half will do: agents fill in arguments and cut results. */
function bodyFinder(known: Skill[]): (text: string) => string[] {
  const bodies = known.map(({ name, body }) => ({ name, ends: [...lineEnds(body)].slice(0, MOST_LINES) }))
    .filter(({ ends }) => ends.length);
  const all = new Set(bodies.flatMap(({ ends }) => ends));
  return (text) => {
    const found = all.size ? lineEnds(text).intersection(all) : all;
    const isIn = (ends: string[]) => 2 * ends.filter((end) => found.has(end)).length >= ends.length;
    return found.size ? bodies.filter(({ ends }) => isIn(ends)).map(({ name }) => name) : [];
  };
}

/** Only the first offer of each skill is listed, even if it came before the steps in focus. */
export function skillsIn(run: Trajectory, known: Skill[]): Sighting[] {
  const bodiesIn = bodyFinder(known);
  const described = known.filter(({ description }) => description.length >= DISTINCTIVE_LENGTH);
  const sightings: Sighting[] = [];
  const offered = new Set<string>();
  // An agent knows a skill by its folder or under its plugin's prefix, as well as by its name.
  const aliases = new Map(known.map(({ name, path }) => [path.split(/[\\/]/).at(-2), name]));
  const ownName = (name: string) => {
    const bare = name.slice(name.lastIndexOf(":") + 1);
    return aliases.get(bare) ?? bare;
  };
  const see = (use: Sighting["use"], { index }: Step, names: string[]) => {
    for (const name of new Set(names.map(ownName))) {
      if (use === "offered" && offered.has(name)) continue;
      if (use === "offered") offered.add(name);
      sightings.push({ name, use, step: index });
    }
  };
  const offeredIn = (text: string) => [
    ...catalogIn(text),
    ...described.filter(({ description }) => text.includes(description.slice(0, 80))).map(({ name }) => name),
  ];
  const firstReply = run.steps.find(({ role }) => role === "assistant");
  const inTools = run.tools.flatMap(({ description = "" }) => offeredIn(description));
  if (firstReply) see("offered", firstReply, inTools);
  for (const step of run.steps) {
    const isPrompt = step.role === "system" || step.role === "user";
    see("offered", step, offeredIn(step.changed?.system ?? (isPrompt ? step.text : "")));
  }
  for (const step of focusedSteps(run)) {
    see("invoked", step, step.toolCalls.flatMap(askedFor));
    if (step.role === "span" || step.error) continue;
    const text = step.role === "assistant" ? step.changed?.system ?? "" : step.text;
    const marked = LOAD_MARKS.flatMap((mark) => namesIn(text, mark));
    see("loaded", step, [...marked, ...bodiesIn(text)]);
  }
  return sightings;
}
