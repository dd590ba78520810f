import assert from "node:assert/strict";
import * as fc from "fast-check";
import { patchBetween } from "../../lib/fix/edited/patch.ts";
import {
  experiment,
  extractRun,
  listReplays,
  listSkills,
  loadReplay,
  replay,
  scanSkills,
} from "../../mod.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { calls, chat, result, says, system, tool, user, writeRun } from "../wire/support.ts";
import { blindEdit, edit, read, scripted, tools } from "./support.ts";

const prompt = (day) =>
  `Today is ${day}.\nYou edit files for a busy engineer. Be quick, and keep answers short.`;

function change(folder, name, old, fresh) {
  folder.write(name, Deno.readTextFileSync(folder.at(name)).replace(old, fresh));
}

async function sentWith(fix, run, step, options) {
  const fetch = scripted(() => read);
  await replay(run, step, { fix, fetch, ...options });
  return JSON.parse(fetch.requests[0].body);
}

Deno.test("edited extracts are a fix, as a folder or file by file, however an editor saved them", async () => {
  using folder = tempFolder();
  const cwd = folder.path;
  await writeRun(cwd, [chat([system(prompt("Monday")), user("Mend it.")], edit, { tools })]);
  await hindcast(["extract", "last", "--out", "parts"], { cwd });
  await assert.rejects(sentWith("parts", "last", 2, { cwd }), /changes nothing/);
  folder.write("parts/system_prompt.md", `\uFEFF${prompt("Monday")}\nRead first.\n`.replaceAll("\n", "\r\n"));
  change(folder, "parts/user_prompt.md", "it.", "a.ts.");
  folder.write("parts/tools.json", [
    { name: "read", description: "Reads.", parameters: { type: "object" } },
    tool("grep"),
  ]);

  assert.match((await hindcast(["extract", "last", "--out", "parts"], { cwd })).stderr, /has been edited/);
  const all = await sentWith("parts/", "last", 2, { cwd });
  assert.deepEqual(all.messages, [system(`${prompt("Monday")}\nRead first.`), user("Mend a.ts.")]);
  assert.deepEqual(all.tools.map(({ function: { name, description } }) => [name, description]), [[
    "read",
    "Reads.",
  ], ["grep", undefined]]);
  const one = await sentWith("parts/user_prompt.md", "last", 2, { cwd });
  assert.deepEqual([one.messages, one.tools], [[system(prompt("Monday")), user("Mend a.ts.")], tools]);

  folder.write("system_v2.txt", "All new.\n");
  assert.equal((await sentWith("system_v2.txt", "last", 2, { cwd })).messages[0].content, "All new.");
  folder.write("parts/tools.json", '[{"nme": "read"}]');
  await assert.rejects(sentWith("parts", "last", 2, { cwd }), /tools\.json is not a JSON list of tools/);
});

Deno.test("an edit of one run's prompt reaches the others, which keep their own dates and tasks", async () => {
  using folder = tempFolder();
  const cwd = folder.path;
  const first = await writeRun(cwd, [chat([system(prompt("Monday")), user("Mend a.ts.")], edit, { tools })]);
  await writeRun(cwd, [chat([system(prompt("Friday")), user("Mend b.ts.")], edit, { tools })]);
  await writeRun(cwd, [chat([system("You are another agent."), user("Mend c.ts.")], edit, { tools })]);
  await hindcast(["extract", first, "--out", "parts"], { cwd });
  change(folder, "parts/system_prompt.md", "Be quick", "Read first");
  const fetch = scripted((text) => text.includes("Read first") ? read : edit);
  const { fixes: [fix] } = await experiment("recorded:", blindEdit, { fixes: "parts", fetch, cwd });
  assert.deepEqual([fix.name, fix.verdict, fix.steps], ["parts", "improved", 2]);
  assert.ok(fetch.requests.some(({ body }) => /Friday.*Read first.*b\.ts/.test(body)));
});

Deno.test("a patch turns its original into the edited text, and leaves an unrelated one alone", () => {
  const text = fc.array(fc.constantFrom("read", "the", "file", "$&", "\n", "é", "first."), { minLength: 1 })
    .map((words) => `A ${words.join(" ")} Z`);
  fc.assert(
    fc.property(text, text, (original, edited) => {
      const patch = patchBetween(original, edited);
      assert.deepEqual([patch(original), patch("  1: Nothing like it.\r\n")], [
        edited,
        "  1: Nothing like it.\r\n",
      ]);
    }),
    { seed: 1 },
  );
});

Deno.test("extracts supply what a log lacks, and a sub-agent's can be had", async () => {
  using folder = tempFolder({ "parts/system_prompt.md": "You edit.\n", "parts/tools.json": tools });
  const options = { cwd: folder.path, like: "parts", model: "openai:scripted" };
  const body = await sentWith(undefined, [user("Go"), edit], 1, options);
  assert.deepEqual([body.messages[0], body.tools], [system("You edit."), tools]);

  const path = await writeRun(folder.path, [
    chat([system("Lead."), user("Go")], edit, { tools }),
    chat([system("Search."), user("Find x")], says("Here."), { tools: [tool("grep")] }),
  ]);
  const helper = await extractRun(path, { cwd: folder.path, thread: 1 });
  assert.deepEqual([helper.systemPrompt, helper.userPrompt, helper.tools.map(({ name }) => name)], [
    "Search.",
    "Find x",
    ["grep"],
  ]);
});

Deno.test("a replay is saved, and can be shown again", async () => {
  using folder = tempFolder();
  const cwd = folder.path;
  const options = { cwd, model: "openai:scripted", fetch: scripted(() => says("Fresh words")), samples: 2 };
  const made = await replay([user("Hi"), says("Old words")], 1, options);
  await replay([user("Hi"), says("Old words")], 1, { ...options, dryRun: true });
  assert.deepEqual([loadReplay("last", { cwd }), listReplays({ cwd }).replays], [made, [made]]);
  const [shown, list] = await Promise.all(
    [["--show", made.id.slice(0, 4)], ["--list"]].map((flags) => hindcast(["replay", ...flags], { cwd })),
  );
  assert.match(shown.stdout, /Old words[^]*Fresh words/);
  assert.ok(list.stdout.includes(made.id));
});

const body = "# Forms\n\nOpen the form with the pdf tool first.\nFill in every field that it lists.";
const skillFile = `---\nname: pdf\ndescription: Fills in forms. Use when: a PDF is named\n---\n\n${body}\n`;
const project = {
  ".claude/skills/pdf/SKILL.md": skillFile,
  "skills/idle/SKILL.md": "---\nname: idle\n---\nRest.",
};
const entry = "- pdf: Fills in forms. Use when: a PDF is named";
const numbered = skillFile.split("\n").map((line, at) => `     ${at + 1}\t${line}`).join("\n");

/** How three kinds of agent offer a skill and load it. In each, the last step is a reply. */
const agents = {
  "a skill tool": [
    system("You help."),
    user(
      `<system-reminder>\nThe following skills are available for use with the Skill tool:\n\n${entry}\n- kit:sheets: Sums.\n</system-reminder>\n- note: no skill`,
    ),
    calls("a", "Skill", { skill: "pdf" }),
    result("a", "Launching skill: pdf"),
    user(`Base directory for this skill: /p/.claude/skills/pdf\n\n${body}`),
    says("Done."),
  ],
  "a file read": [
    system(
      `## Skills\nSee the available skills below.\n### Available skills\n${entry} (file: /p/pdf/SKILL.md)\n- sheets: Sums.\n### How to use skills\n- Discovery: look.`,
    ),
    user("Fill it in."),
    calls("a", "read", { path: "/p/pdf/SKILL.md" }),
    result("a", numbered),
    says("Done."),
  ],
  "tags": [
    system(
      `<available_skills>\n${
        ["pdf", "sheets"].map((name) =>
          `<skill>\n<name>${name}</name>\n<description>${
            name === "pdf" ? entry.slice(7) : "Sums."
          }</description>\n</skill>`
        ).join("\n")
      }\n</available_skills>`,
    ),
    user("Fill it in."),
    calls("a", "activate_skill", { name: "pdf" }),
    result("a", `<skill_content name="pdf">\n${body}\n</skill_content>`),
    says("Done."),
  ],
};

for (const [way, messages] of Object.entries(agents)) {
  const last = messages.length - 1;

  Deno.test(`a skill that comes by ${way} is seen, whether or not it is on disk`, async () => {
    using folder = tempFolder(project), empty = tempFolder();
    for (const { path } of [folder, empty]) {
      const { skills } = await scanSkills(messages, { cwd: path });
      const seen = skills.map((
        { name, offered, invoked, loaded },
      ) => [name, offered.length, ...[invoked, loaded].map((steps) => steps.map(({ step }) => step))]);
      assert.deepEqual(seen, [
        ["pdf", 1, [2], [last - 1]],
        ["sheets", 1, [], []],
        ...path === folder.path ? [["idle", 0, [], []]] : [],
      ]);
    }
  });

  Deno.test(`a skill that comes by ${way} is replayed with its edited description and instructions`, async () => {
    const edited = skillFile.replace("a PDF is named", "any form is named").replace(
      "every field",
      "no field",
    );
    using folder = tempFolder({ ...project, "edited-SKILL.md": edited });
    const options = { cwd: folder.path, model: "openai:scripted" };
    const sent = JSON.stringify(await sentWith("edited-SKILL.md", { messages, tools }, last, options));
    assert.match(sent, /any form is named.*Fill in no field that/);
    assert.doesNotMatch(sent, /a PDF is named|every field/);
  });
}

Deno.test("the skill commands list, show and copy, and an edit with no original is refused", async () => {
  using folder = tempFolder({
    ...project,
    "skills/bad/SKILL.md": "No front matter",
    "run.json": agents.tags,
  });
  const cwd = folder.path;
  const { skills, skipped } = await listSkills({ cwd });
  assert.deepEqual([skills.map(({ name }) => name), skills[0].body, skipped.length], [
    ["pdf", "idle"],
    body,
    1,
  ]);
  const [shown, scanned] = await Promise.all(
    [["show", "pdf"], ["scan", "run.json"], ["show", "pdf", "--out", "copy"]].map((args) =>
      hindcast(["skill", ...args], { cwd })
    ),
  );
  assert.match(shown.stdout, /Fills in forms[^]*every field/);
  assert.match(scanned.stdout, /used 1 of 3 skills[^]*pdf +step 0 +step 2 +step 3/);

  const options = { cwd, model: "openai:scripted", tools: [{ name: "activate_skill" }] };
  for (const file of ["copy/SKILL.md", ".claude/skills/pdf/SKILL.md"]) change(folder, file, "every", "no");
  assert.match(JSON.stringify(await sentWith("copy", "run.json", 4, options)), /no field/);
  await assert.rejects(sentWith(".claude/skills/pdf", "run.json", 4, options), /edit a copy/);
});
