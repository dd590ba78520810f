import assert from "node:assert/strict";
import * as fc from "fast-check";
import { load } from "js-yaml";
import { parse } from "smol-toml";
import { applyFix, experiment, verifyFix } from "../../mod.ts";
import { scripted } from "../replay/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { python, testNeeding } from "../support/needs.ts";
import { captured, chat, says, system, user, writeRun } from "../wire/support.ts";

const PROMPT = `You are the shop's "help" desk, café-style.\nSettle each request quickly.\nKeep it short.`;
const proofOf = (...changes) => {
  const best = {
    name: "fix",
    verdict: "improved",
    changes: changes.map((change) => ({ part: "system", ...change })),
  };
  return { id: "proof", best, fixes: [best] };
};

async function applied(files, change, options = {}) {
  using folder = tempFolder(files);
  const proof = proofOf({ before: PROMPT, ...change });
  const result = await applyFix(proof, { cwd: folder.path, write: true, ...options });
  const read = (name) =>
    new TextDecoder("utf-8", { ignoreBOM: true }).decode(Deno.readFileSync(folder.at(name)));
  const again = await applyFix(proof, { cwd: folder.path, ...options });
  return {
    ...result,
    ...result.changes[0],
    texts: Object.keys(files).map(read),
    again: again.changes[0].status,
  };
}

const [ONE, TWO, THREE] = PROMPT.split("\n");
const json = JSON.stringify;
const indented = (spaces) => PROMPT.replace(/^/gm, " ".repeat(spaces));
const run = (source) => new Function(`${source}; return prompt`)();

/** A file's name and text, and how its program reads the prompt from it. */
const sources = [
  ["prompt.md", `${PROMPT}\n`, (text) => text.trim()],
  [
    "prompt.txt",
    `\ufeff${PROMPT.replaceAll("\n", "\r\n")}\r\n`,
    (text) => text.trim().replaceAll("\r\n", "\n"),
  ],
  ["a.js", `const quote = /["']/; // it's a pattern\nconst prompt = ${json(PROMPT)}`, run],
  [
    "a.js",
    `const prompt = '${PROMPT.replaceAll("'", "\\'").replaceAll("\n", "\\n").replace("é", "\\u00e9")}'`,
    run,
  ],
  [
    "a.js",
    `const how = "help"; const prompt = \`${PROMPT.replace("help", "${how ? 'help' : `${1}`}")}\``,
    run,
  ],
  ["a.js", `const prompt = \`\n${indented(4)}\n\`.replace(/^ {4}/gm, "").trim()`, run],
  [
    "a.js",
    `const prompt = [\n  ${[ONE, TWO, THREE].map((line) => json(line)).join(",\n  ")},\n].join("\\n")`,
    run,
  ],
  ["a.js", `const prompt = ${json(`${ONE}\nSettle each `)} +\n  ${json(`request quickly.\n${THREE}`)}`, run],
  ["a.json", json({ prompt: PROMPT, other: "x" }, null, 2), (text) => JSON.parse(text).prompt],
  ["a.yaml", `agent:\n  prompt: |-\n${indented(4)}\n  model: x\n`, (text) => load(text).agent.prompt],
  ["a.yaml", `prompt: ${json(PROMPT)}\n`, (text) => load(text).prompt],
  ["a.yaml", `prompt: ${indented(2).trim().replaceAll("\n", "\n\n")}\nb: 1\n`, (text) => load(text).prompt],
  ["a.toml", `prompt = """\n${PROMPT}"""\n`, (text) => parse(text).prompt],
];

const hard = 'Say "no", it\'s `${x}` \\n {a} 5%: # """ é\n\nlast"';
const edits = (text) => [
  `${PROMPT}\n${text}`,
  `${text} ${PROMPT}`,
  PROMPT.replace("each request quickly.", () => text),
  PROMPT.replace("You are", "You run").replace("short.", () => `short. ${text}`),
];

Deno.test("after an edit, the program reads what was proved, however its prompt is written", async () => {
  for (const [name, source, read] of sources) {
    assert.equal(read(source), PROMPT);
    const all = [...edits(hard), PROMPT.replace(" quickly", "")];
    // A plain scalar of YAML is rewritten whole, which two edits cannot share.
    for (const after of source.startsWith("prompt: You") ? all.toSpliced(3, 1) : all) {
      const { texts: [text], status, reason, again } = await applied({ [name]: source }, { after });
      assert.deepEqual(
        [status, reason, read(text), again],
        ["found", undefined, after, "present"],
        `${source}\n${text}`,
      );
    }
  }
});

Deno.test("any text survives the escapes of any kind of string", async () => {
  const word = fc.string({ unit: fc.constantFrom(..."ab\\\"'`${}%#:é😀-|"), minLength: 1, maxLength: 6 });
  const text = fc.array(fc.tuple(word, fc.constantFrom(" ", "\n", "\n\n")), { minLength: 1, maxLength: 4 })
    .map((words) => words.flat().join("").trim());
  const property = fc.asyncProperty(
    fc.constantFrom(...sources),
    text,
    fc.nat(2),
    async ([name, source, read], text, at) => {
      const after = edits(text)[at];
      assert.equal(read((await applied({ [name]: source }, { after })).texts[0]), after);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

testNeeding("python", "Python reads what was proved, from each of its kinds of string", async () => {
  const programs = [
    `# it's a comment\nprompt = ${json(PROMPT)}`,
    `import textwrap\nif True:\n    prompt = textwrap.dedent("""\\\n${indented(8)}\n    """).strip()`,
    `how = "help"\nprompt = f'''${PROMPT.replace("help", "{how}")}'''`,
    `prompt = (\n    ${json(`${ONE}\n`)}  # who\n    ${json(`${TWO}\n`)}\n    ${json(THREE)}\n)`,
    `def tool():\n    """${
      indented(4).trim()
    }\n    """\nimport inspect\nprompt = inspect.getdoc(tool).strip()`,
  ];
  const cases = programs.flatMap((program) => edits(hard).map((after) => ({ program, after })));
  const edited = [];
  for (const { program, after } of cases) {
    edited.push((await applied({ "a.py": program }, { after })).texts[0]);
  }
  const script = "import json,sys\ndef read(p):\n g={};exec(p,g);return g['prompt']\n" +
    "print(json.dumps([read(p) for p in json.loads(sys.argv[1])]))";
  const { stdout, stderr } = await new Deno.Command(python, { args: ["-c", script, json(edited)] }).output();
  assert.equal(new TextDecoder().decode(stderr), "");
  const read = JSON.parse(new TextDecoder().decode(stdout));
  // Text that is added on a docstring's first line has no indentation to go by.
  const spaced = (text) => text.replace(/^ +/gm, "");
  assert.deepEqual(read.map(spaced), cases.map(({ after }) => after));
  assert.deepEqual(read.slice(0, 16), cases.slice(0, 16).map(({ after }) => after));
});

Deno.test("a line is added after a value that the program fills in, and a template's syntax is respected", async () => {
  const before = "You help the guests of a hotel. Today is 2027-01-02";
  const after = `${before}\nSpeak {softly}.`;
  const cases = {
    "a.py": ['p = f"You help the guests of a hotel. Today is {today()}"', '{today()}\\nSpeak {{softly}}."'],
    "a.ts": ["p = `You help the guests of a hotel. Today is ${today()}`", "${today()}\nSpeak {softly}.`"],
    "a.j2": ["You help the guests of a hotel. Today is {{ today }}\n", "{{ today }}\nSpeak {softly}.\n"],
  };
  for (const [name, [source, end]] of Object.entries(cases)) {
    const { texts: [text], again } = await applied({ [name]: source }, { before, after });
    assert.deepEqual([text.slice(-end.length), again], [end, "present"]);
  }
  const formatted = await applied({ "a.py": cases["a.py"][0].replace('f"', '"').replace("()", "") }, {
    before,
    after,
  });
  assert.match(formatted.reason, /template/);
});

Deno.test("a description is found inside a docstring, and a sentence in another prompt is no place", async () => {
  const tool =
    'def refund(order):\n    """Refund an order in full.\n\n    Args:\n        order: The id.\n    """\n';
  const change = {
    part: "tool",
    tool: "refund",
    before: "Refund an order in full.",
    after: "Refund an order in full. Ask first.",
  };
  assert.deepEqual((await applied({ "t.py": tool }, change)).texts, [
    tool.replace("full.", "full. Ask first."),
  ]);
  const files = { "a.md": PROMPT, "b.md": `You sell cars.\n${TWO}\nBe bold.`, "node_modules/x/a.md": PROMPT };
  assert.deepEqual((await applied(files, { after: PROMPT.replace("quickly", "well") })).written, ["a.md"]);
});

Deno.test("with two places, or a part that has no place, nothing is written", async () => {
  const files = { "a.py": `A = ${json(PROMPT)}\nB = ${json(PROMPT)}\n`, "docs/b.md": PROMPT };
  const change = { after: `${PROMPT}\nAsk first.` };
  const { status, places, texts, written } = await applied(files, change);
  assert.deepEqual([status, places, texts, written], [
    "manual",
    ["a.py:1", "a.py:2", "docs/b.md:3"],
    Object.values(files),
    [],
  ]);
  assert.deepEqual((await applied(files, change, { in: "docs" })).written, ["docs/b.md"]);
  assert.match((await applied(files, change, { in: "a.py:2" })).texts[0], /short."\nB = .*Ask first."\n$/);
  assert.match((await applied({ "a.md": "Another prompt." }, change)).reason, /is in no text, Python/);
  using folder = tempFolder({ "a.md": PROMPT });
  const half = proofOf({ before: PROMPT, ...change }, { part: "hint", before: "", after: "Careful." });
  const result = await applyFix(half, { cwd: folder.path, write: true });
  assert.deepEqual([result.written, Deno.readTextFileSync(folder.at("a.md"))], [[], PROMPT]);
  await assert.rejects(applyFix({ ...half, best: undefined }), /no fix that was shown to work/);
});

Deno.test("an edited copy of the prompt is not taken for the source", async () => {
  const change = { after: `${PROMPT}\nAsk first.` };
  const source = { "a.py": `P = ${json(PROMPT)}\n` };
  const extracts = {
    "parts/system_prompt.md": change.after,
    "parts/.originals.json": json({ version: 1, files: { "system_prompt.md": PROMPT } }),
  };
  assert.deepEqual((await applied({ ...source, ...extracts }, change)).written, ["a.py"]);
  const drafted = { ...source, "system_v2.md": change.after };
  const { status, places } = await applied(drafted, change);
  assert.deepEqual([status, places], ["manual", ["system_v2.md:4", "a.py:1"]]);
  assert.deepEqual((await applied(drafted, change, { in: "a.py" })).written, ["a.py"]);
});

Deno.test("a template is found past its placeholders, and gets no text that its engine would read", async () => {
  const cases = [
    [`Template(${json(PROMPT.replace("shop", "$place"))})`, "Ask for $5."],
    [`ChatPromptTemplate.from_messages([("system", ${json(PROMPT)})])`, 'Answer as {"ok": true}.'],
    [`${json(PROMPT.replace("shop", "{place}"))}.format(place=p)`, "Give {id}."],
    [`${json(PROMPT.replace("shop", "%s"))} % place`, "Be 100% sure."],
  ];
  for (const [code, clashing] of cases) {
    const adding = (line) => applied({ "a.py": `P = ${code}\n` }, { after: `${PROMPT}\n${line}` });
    assert.match((await adding("Ask first.")).texts[0], /short\.\\nAsk first\."/, code);
    assert.match((await adding(clashing)).reason, /it is a template/, code);
  }
});

Deno.test("a recording shows whether each kind of edit is sent", async () => {
  const recording = (prompt) => captured(chat([system(prompt), user("Hi")], says("Hello")));
  for (
    const after of [...edits("Ask first."), PROMPT.replace(" quickly", ""), PROMPT.replace(`\n${THREE}`, "")]
  ) {
    const sent = async (prompt) =>
      (await verifyFix(proofOf({ before: PROMPT, after }), await recording(prompt))).sent;
    assert.deepEqual([await sent(after.replaceAll("\n", "\n  ")), await sent(PROMPT)], [true, false], after);
  }
});

testNeeding(
  "git",
  "the command prints a patch that git takes, writes when told, and checks a recording",
  async () => {
    const source = `import x\r\n\r\nPROMPT = ${json(PROMPT)}\r\n`;
    using folder = tempFolder({ "src/agent.py": source, "dist/agent.py": source, ".gitignore": "dist\n" });
    const cwd = folder.path;
    const git = (...args) => new Deno.Command("git", { args, cwd }).outputSync().success;
    git("init");
    await writeRun(cwd, [chat([system(PROMPT), user("Hi")], says("HELLO"))]);
    const fetch = scripted((text) => says(text.includes("softly") ? "Hello" : "HELLO"));
    const motif = { name: "shouting", description: "Shouts", match: { text: "HELLO" } };
    await experiment("last", motif, { cwd, fetch, fixes: { name: "soft", appendSystem: "Speak softly." } });
    folder.write("fix.patch", (await hindcast(["apply"], { cwd })).stdout);
    assert.deepEqual(
      [git("apply", "--check", "fix.patch"), Deno.readTextFileSync(folder.at("src/agent.py"))],
      [true, source],
    );
    assert.match(
      (await hindcast(["apply", "last", "--write"], { cwd })).stdout,
      /Wrote soft to src\/agent.py/,
    );
    assert.equal((await hindcast(["apply", "--verify", "last"], { cwd })).code, 1);
    const after = await writeRun(cwd, [
      chat([system(`${PROMPT}\nSpeak softly.`), user("Hi")], says("Hello")),
    ]);
    assert.equal((await hindcast(["apply", "--verify", after], { cwd })).code, 0);
  },
);

Deno.test("a fix other than the best is piped as a plain patch, and the next command names it again", async () => {
  const source = `PROMPT = ${json(PROMPT)}\n`;
  using folder = tempFolder({ "my src/agent.py": source, "copy.py": source });
  const cwd = folder.path;
  await writeRun(cwd, [chat([system(PROMPT), user("Hi")], says("HELLO"))]);
  const fetch = scripted((text) => says(text.includes("softly") ? "Hello" : "HELLO"));
  const fixes = [{ name: "soft", appendSystem: "Speak softly." }, { name: "kind", appendSystem: "Be kind." }];
  const motif = { name: "shouting", description: "Shouts", match: { text: "HELLO" } };
  const proof = await experiment("last", motif, { cwd, fetch, fixes });
  const { stdout, stderr } = await hindcast(["apply", "--fix", "kind", "--in", "my src"], { cwd });
  assert.match(stdout, /^--- .*agent.py[^]*Be kind."\n$/);
  assert.match(stderr, /kind was not shown to work/);
  const { isBest, in: scope } = await applyFix(proof, { cwd, fix: "kind", in: "my src" });
  assert.deepEqual([isBest, scope], [false, ["my src"]]);
  const written = await hindcast(["apply", "--fix", "kind", "--in", "my src", "--write"], { cwd });
  assert.match(written.stdout, /--fix kind --verify last/);
});
