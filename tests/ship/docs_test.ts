import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { load } from "js-yaml";
import { commandsPage } from "../../scripts/commands_page.ts";
import { root } from "../support/cli.ts";
import { commandLinesIn, commands, faultsOf, helpOf, isFlag } from "./commands.ts";
import { pages, skillNames } from "./pages.ts";
import { succeed } from "./support.ts";

const codeOf = ({ tokens }) => tokens.filter(({ type }) => type === "code" || type === "codespan");

Deno.test("the check on command lines finds what the CLI would refuse", () => {
  const faults = (line) => commandLinesIn(line).flatMap(faultsOf);
  assert.deepEqual(faults("hindcast run --task a -- python agent.py --fast | head"), []);
  assert.deepEqual(faults("A=1 hindcast scan logs/ --top 3"), ["unknown flag --top"]);
  assert.deepEqual(faults("hindcast motif list"), ["unknown command or argument"]);
  assert.deepEqual(faults("hindcast extract --only all"), ["--only does not take all"]);
});

Deno.test("every command line in the README, docs, skills and help is the CLI's", () => {
  const texts = [
    ...pages.flatMap((page) => codeOf(page).map(({ text }) => [page.path, text])),
    ...commands.map(({ command, words }) => [`${words.join(" ")} --help`, helpOf(command)]),
  ];
  const lines = texts.flatMap(([place, text]) => commandLinesIn(text).map((words) => ({ place, words })));
  assert.ok(lines.length > 100);
  const faults = lines.flatMap(({ place, words }) =>
    faultsOf(words).map((fault) => `${place}: hindcast ${words.join(" ")}: ${fault}`)
  );
  assert.deepEqual(faults, []);
});

Deno.test("every flag that a page names alone is one of the CLI's, Deno's or a script's", async () => {
  const denoHelp = await succeed([Deno.execPath(), "run", "--help=full"], { clearEnv: false });
  const scripts = globSync(["bench/*.ts", "examples/*.ts"], { cwd: root }).map((path) =>
    readFileSync(root + path, "utf8")
  );
  const known = new Set([denoHelp, ...scripts].join("\n").match(/--[a-z][\w-]*/g));
  // That page names the flags of other tools.
  const faults = pages.filter(({ path }) => path !== "docs/switching.md").flatMap((page) =>
    codeOf(page).flatMap(({ type, text }) => type === "codespan" && /^--[a-z][\w-]*/.exec(text) || [])
      .filter((flag) => !isFlag(flag) && !known.has(flag)).map((flag) => `${page.path}: ${flag}`)
  );
  assert.deepEqual(faults, []);
});

Deno.test("the page of commands is what `deno task docs` writes", async () => {
  assert.equal(readFileSync(`${root}docs/commands.md`, "utf8"), await commandsPage());
});

Deno.test("every relative link leads to a file, and to a heading of it", () => {
  const anchorsOf = (path) =>
    pages.find((page) => page.path === path)?.tokens.filter(({ type }) => type === "heading")
      .map(({ text }) => text.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-")) ?? [];
  const links = pages.flatMap(({ path, tokens }) =>
    tokens.filter(({ type, href }) => ["link", "image"].includes(type) && !/^\w+:/.test(href))
      .map(({ href }) => ({ path, href }))
  );
  assert.ok(links.length > 10);
  const broken = links.filter(({ path, href }) => {
    const [file, anchor] = href.split("#");
    const target = file ? posix.join(posix.dirname(path), decodeURI(file)) : path;
    return !existsSync(root + target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  assert.deepEqual(broken, []);
});

Deno.test("the skills are valid by the Agent Skills specification", () => {
  const fields = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
  assert.equal(skillNames.length, 4);
  for (const folder of skillNames) {
    const { text } = pages.find(({ path }) => path === `skills/${folder}/SKILL.md`);
    const [, frontMatter, body] = /^---\n([^]*?)\n---\n([^]+)$/.exec(text);
    const head = load(frontMatter);
    assert.deepEqual(Object.keys(head).filter((key) => !fields.includes(key)), []);
    assert.equal(head.name, folder);
    assert.match(head.name, /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/);
    assert.match(head.description, /^[^]{1,1024}$/);
    assert.match(head.compatibility ?? "none", /^[^]{1,500}$/);
    assert.ok(body.split("\n").length < 500);
    for (const [, other] of body.matchAll(/`([\w-]+)` skill/g)) assert.ok(skillNames.includes(other), other);
  }
});
