import assert from "node:assert/strict";
import { array, assert as holds, constantFrom, integer, property, string, tuple } from "fast-check";
import { dollars, duration, percent, tokens } from "../../lib/render/format.ts";
import { textWidth } from "../../lib/render/terminal/line.ts";
import { renderText } from "../../lib/render/terminal/render.ts";
import { cliCommand, hindcast } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { KEY, looping, planted } from "./support.ts";

const redact = (text) => text;
const shell = async (script, cwd, env = {}) => {
  const { stdout, stderr } = await new Deno.Command("bash", { args: ["-c", script], cwd, env }).output();
  return new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
};

Deno.test("inspect shows a run with its hits, one step in full, and a thread", async () => {
  using folder = tempFolder({ "run.json": looping() });
  const inspect = (...flags) => hindcast(["inspect", "run.json", ...flags], { cwd: folder.path });
  const [whole, step, json, thread, stats] = await Promise.all([
    inspect(),
    inspect("--step", "5"),
    inspect("--step", "5", "--json"),
    inspect("--thread", "0", "--from", "6", "--json"),
    inspect("--stats"),
  ]);
  assert.match(whole.stdout, /steps 8 +tool calls 3/);
  assert.match(whole.stdout, /hindcast inspect run.json\S* --step 5\n$/);
  assert.match(step.stdout, /Step 5: assistant[^]*repeated-call[^]*query: zebra crossing/);
  const { index, toolCalls, hits } = JSON.parse(json.stdout);
  assert.deepEqual([index, toolCalls[0].name, hits[0].motif], [5, "search", "repeated-call"]);
  assert.deepEqual(JSON.parse(thread.stdout).steps.map(({ index }) => index), [6, 7]);
  assert.match(stats.stdout, /search +3/);
});

Deno.test("a step or a thread out of range is one line and exit 2", async () => {
  using folder = tempFolder({ "run.json": looping() });
  for (const [flag, message] of [["--step", "steps are 0 to 7"], ["--thread", "only thread is 0"]]) {
    const { code, stderr } = await hindcast(["inspect", "run.json", flag, "8"], { cwd: folder.path });
    assert.equal(code, 2);
    assert.match(stderr, new RegExp(`^error: .*${message}.\n$`));
  }
});

Deno.test("neither text nor JSON carries an escape or a secret", async () => {
  using folder = tempFolder({ "run.json": conversation(`${planted("reply")} ${KEY}`) });
  for (const flags of [[], ["--step", "1"], ["--json"]]) {
    const { stdout } = await hindcast(["inspect", "run.json", ...flags], { cwd: folder.path });
    assert.ok(![..."\x1b\x07\x9b\u202e", "Zq7Lw"].some((part) => stdout.includes(part)));
    assert.ok(stdout.includes("\\u001b[31m"));
  }
});

testNeeding("bash", "a closed pipe is no error, and a gate keeps its status", async () => {
  using folder = tempFolder({ "run.json": conversation(...Array(2000).fill(["search", {}, "no results"])) });
  const script = `${cliCommand.join(" ")} scan run.json --fail --json | head -c 1; echo " \${PIPESTATUS[0]}"`;
  assert.equal(await shell(script, folder.path), "{ 1\n");
});

testNeeding("script", "a terminal gets colour and its own width, and no colour under NO_COLOR", async () => {
  using folder = tempFolder({ "run.json": conversation("word ".repeat(60)) });
  const script = `script -qec "stty cols 50; ${cliCommand.join(" ")} inspect run.json --step 1" /dev/null`;
  const seen = (NO_COLOR) => shell(script, folder.path, { NO_COLOR, TERM: "xterm", COLUMNS: "" });
  const [coloured, plain] = await Promise.all([seen(""), seen("1")]);
  assert.ok(coloured.includes("\x1b[1m"));
  assert.doesNotMatch(plain, /\[\d+m/);
  assert.equal(Math.max(...plain.split(/\r?\n/).map(({ length }) => length)), 46);
});

Deno.test("no block is wider than the terminal", () => {
  const text = string({ unit: constantFrom(..."abc  界é\n😀"), size: "large" });
  const column = constantFrom({}, { align: "right" }, { fit: "keep" }, { fit: "wrap" }, { fit: "drop" });
  const fits = (width, cells) => {
    const texts = cells.map(([text]) => text);
    const blocks = [
      { type: "table", columns: cells.map(([, kind]) => ({ title: "title", ...kind })), rows: [texts] },
      { type: "facts", items: texts.map((text) => [text, text]) },
      { type: "figures", items: texts.map((text) => [text, text]) },
      { type: "callout", tone: "bad", text: texts },
      { type: "tree", nodes: [{ text: texts[0], children: texts.map((text) => ({ text })) }] },
      { type: "columns", columns: texts.map((text) => ({ title: text, blocks: [{ type: "quote", text }] })) },
      {
        type: "intervals",
        title: texts[0],
        format: "percent",
        rows: [{ label: texts[0], value: 1, low: 0, high: 1 }],
      },
      {
        type: "series",
        title: texts[0],
        x: { label: "x" },
        y: { label: "y" },
        lines: [{ name: texts[0], points: [[0, 1], [9, 2]] }],
      },
    ];
    for (const line of renderText(blocks, { width, redact }).split("\n")) {
      assert.ok(textWidth(line) <= width, line);
    }
  };
  holds(
    property(
      integer({ min: 30, max: 140 }),
      array(tuple(text, column), { minLength: 1, maxLength: 6 }),
      fits,
    ),
    { seed: 1 },
  );
});

Deno.test("wrapping loses nothing but spaces", () => {
  const keepsAll = (width, text) =>
    assert.equal(
      renderText([{ type: "text", text }], { width, redact }).replace(/\s/g, ""),
      text.replace(/\s/g, ""),
    );
  holds(
    property(
      integer({ min: 2, max: 40 }),
      string({ unit: constantFrom(..."ab  界😀"), size: "large" }),
      keepsAll,
    ),
    { seed: 1 },
  );
});

Deno.test("figures round without lying at the edges", () => {
  const cases = [
    [percent, [0, 0.0004, 0.025, 0.996, 0.9999, 1], "0% <0.1% 2.5% 99.6% >99.9% 100%"],
    [dollars, [undefined, 0, 0.00001, 0.0042, 1.2, 1234.5], "– $0 <$0.0001 $0.0042 $1.20 $1,235"],
    [duration, [850, 999.9, 59_999, 185_000, 3_599_999], "850ms 1s 1m 00s 3m 05s 1h 00m"],
    [tokens, [950, 12_345, 999_999, -1500], "950 12.3k 1M -1.5k"],
  ];
  for (const [format, values, expected] of cases) assert.equal(values.map(format).join(" "), expected);
});
