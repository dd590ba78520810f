import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { until } from "../capture/support.ts";
import { conversation } from "../support/conversation.ts";
import { tempFolder } from "../support/folder.ts";
import { KEY, looping, startUi } from "../views/support.ts";
import { ask, project, textOf } from "./support.ts";

Deno.test("other pages can neither read from the UI nor write to it", async () => {
  using folder = project();
  await using ui = await startUi(["logs"], folder.path);
  const annotation = { method: "POST", body: "motif=repeated-call&hit=yes" };
  const refused = [
    ["/", { headers: { host: "rebound.example" } }],
    ["/", { headers: { host: "127.0.0.1.rebound.example" } }],
    ["/", { headers: { origin: "http://127.0.0.1:1" } }],
    ["/script.js", { headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" } }],
    ["/runs/stuck/steps/5/annotations", annotation],
    ["/runs/stuck/steps/5/annotations", { ...annotation, headers: { origin: "null" } }],
  ];
  for (const [path, request] of refused) assert.equal((await ask(ui, path, request)).status, 403);
  assert.ok((await hc.listMotifs({ cwd: folder.path })).motifs.every(({ annotations }) => annotations === 0));
  const { status, headers } = await ask(ui, "/");
  assert.equal(status, 200);
  assert.match(headers["content-security-policy"], /default-src 'none'.*frame-ancestors 'none'/);
});

Deno.test("the UI serves only the runs that it was given, and no secret in them", async () => {
  using folder = project();
  await hc.startSession(["logs", "private"], { cwd: folder.path, name: "all" });
  await using ui = await startUi(["logs"], folder.path);
  const other = encodeURIComponent("private/other.json");
  const unknown = [
    `/runs/${other}`,
    "/runs/other",
    "/runs/%E0",
    "/runs/fine/beside?with=other",
    `/diff?before=fine&after=${other}`,
    "/?in=private",
    `/motifs/${other}`,
    "/private/other.json",
  ];
  for (const path of unknown) assert.equal((await ask(ui, path)).status, 404, path);
  assert.equal((await ask(ui, "/runs/fine/steps/9")).status, 400);
  const known = [
    "/?in=all",
    "/findings?in=all",
    "/runs/fine/steps/1",
    "/search?text=reply",
    "/search?text=done",
    "/diff?before=stuck&after=fine",
  ];
  for (const path of known) {
    const { status, text } = await ask(ui, path);
    assert.equal(status, 200, path);
    assert.doesNotMatch(text, /confidential|Zq7Lw/);
  }
  assert.match((await ask(ui, "/sessions")).text, /2<.a> of 3/);
});

Deno.test("a search finds phrases in calls and across lines, but never a secret", async () => {
  const run = conversation(["grep", { pattern: "a.b*" }, "Line one\n  line two"], KEY);
  const steps = async (phrase, options) =>
    (await hc.searchRuns(run, phrase, options)).matches.map(({ step }) => step);
  assert.deepEqual([await steps("A.B*"), await steps("one line"), await steps("Zq7Lw")], [[1], [2], []]);
  assert.equal((await hc.searchRuns(run, "e", { top: 1 })).more, true);
});

Deno.test("without the token nothing is served or saved, and the printed address gives a cookie that will do", async () => {
  using folder = project();
  await using ui = await startUi(["logs"], folder.path);
  const { origin } = new URL(ui.url);
  const post = { method: "POST", body: "outcome=failed", headers: { origin } };
  const tries = [["/"], ["/runs/stuck"], ["/events"], ["/?token="], [`/?token=${ui.token}0`], [
    "/runs/stuck/outcome",
    post,
  ]];
  for (const [path, init] of tries) {
    const response = await fetch(origin + path, init);
    assert.equal(response.status, 403, path);
    assert.match(await response.text(), /^This needs its token/);
  }
  assert.ok((await hc.listRuns("logs", { cwd: folder.path })).runs.every(({ outcome }) => !outcome));
  const first = await fetch(ui.url);
  assert.ok(!(await first.text()).includes(ui.token));
  const [cookie, ...flags] = first.headers.get("set-cookie").split("; ");
  assert.ok(flags.includes("HttpOnly"));
  for (const headers of [{ cookie }, { authorization: `Bearer ${ui.token}` }]) {
    assert.match(await (await fetch(`${origin}/runs`, { headers })).text(), /stuck/);
  }
  await using other = await startUi(["logs"], folder.path, { HINDCAST_UI_TOKEN: "the same each time" });
  assert.equal(other.token, "the same each time");
  assert.match(await (await fetch(other.url)).text(), /stuck/);
});

Deno.test("a long run opens on the stretch of its step, and gets its suspects from a worker", async () => {
  const turns = Array.from({ length: 800 }, (_, at) => ["search", { page: Math.min(at, 797) }, "no results"]);
  using folder = tempFolder({ "long.json": conversation(...turns) });
  await using ui = await startUi(["long.json"], folder.path);
  assert.match(await textOf(ui, "/runs/long/steps/900"), /800 earlier steps[^]*401 later steps/);
  await until(async () =>
    /suspect 1[^]*repeated-call|repeated-call[^]*suspect 1/.test(await textOf(ui, "/runs/long"))
  );
});

Deno.test("every page opens, also when the runs were chosen with a flag", async () => {
  using folder = tempFolder({ "logs/a.json": { messages: looping(), outcome: { success: false } } });
  await using ui = await startUi(["logs", "--turn", "1"], folder.path);
  const sections = "causes causes/none runs grid trends findings motifs sessions diff experiments sql".split(
    " ",
  );
  const others = [
    "motifs/repeated-call",
    "motifs/repeated-call/review",
    "search?text=zebra",
    "runs/a/transcript",
    "runs/a/beside",
  ];
  for (const path of [...sections, ...others]) {
    const { status, text } = await ask(ui, `/${path}`);
    assert.equal(status, 200, `${path}: ${text.split("<main")[1]}`);
  }
});
