import assert from "node:assert/strict";
import { listRuns, loadTrajectory } from "../../mod.ts";
import { chatRequest, post, proxied, runTexts, until, upstream } from "../capture/support.ts";
import { tempFolder } from "../support/folder.ts";
import { postOutcome, serveCli, userTexts } from "./support.ts";

const named = (name) => ({ headers: { "X-Hindcast-Run": name } });
const closedFiles = (folder) =>
  [...Deno.readDirSync(folder.at(".hindcast/runs"))].filter(({ name }) => name.endsWith(".gz"));

Deno.test("an outcome finds its run by id, name or trace id, before or after it, and ends it", async () => {
  await using rig = await proxied(undefined, { split: "thread" });
  const { url } = rig.proxy;
  assert.equal((await postOutcome(url, { run: "early", success: true })).status, 202);
  await post(rig.chat, chatRequest("a"), named("early"));
  await post(rig.chat, chatRequest("b"), named("42"));
  const id = (await post(rig.chat, chatRequest("c"))).headers["x-hindcast-run"];
  await post(rig.chat, chatRequest("c2"), named(id));
  const trace = "0af7651916cd43dd8448eb211c80319c";
  await post(rig.chat, chatRequest("d"), { headers: { traceparent: `00-${trace}-b7ad6b7169203331-01` } });
  const wrong = { success: false, reason: "Refunded the wrong order.", scores: { tone: 0.5 } };
  assert.equal((await postOutcome(url, { run: id, ...wrong })).text, `{"runs":["${id}"]}`);
  await postOutcome(url, { run: 42, success: false, reason: `key sk-ant-${"a1".repeat(12)}` });
  await postOutcome(url, { run: trace.toUpperCase(), success: true });
  await until(() => closedFiles(rig.folder).length === 3);
  await post(rig.chat, chatRequest("b again"), named("42"));
  assert.deepEqual((await rig.runs()).map((run) => [userTexts(run).join(), run.outcome]), [
    ["a", { success: true }],
    ["b", { success: false, reason: "key [REDACTED:anthropic-key]" }],
    ["c,c2", wrong],
    ["d", { success: true }],
    ["b again", undefined],
  ]);
});

Deno.test("an idle run is closed, goes on if its name comes again, and takes a late outcome", async () => {
  await using rig = await proxied(undefined, { idle: "20ms" });
  await post(rig.chat, chatRequest("first"), named("slow"));
  await until(() => runTexts(rig.folder).length === 1 && closedFiles(rig.folder).length === 1);
  const { key } = await loadTrajectory("slow", { cwd: rig.folder.path });
  await post(rig.chat, chatRequest("second"), named("slow"));
  await postOutcome(rig.proxy.url, { run: "slow", success: true });
  await postOutcome(rig.proxy.url, { run: "slow", success: false });
  const [run, ...others] = await rig.runs();
  assert.deepEqual(
    [userTexts(run), run.outcome, run.key, run.warnings, others],
    [["first", "second"], { success: false }, key, [], []],
  );
});

Deno.test("what was acknowledged survives kill -9, and a restart closes what was left open", async () => {
  using folder = tempFolder();
  await using model = await upstream();
  await using first = await serveCli(["proxy"], folder.path, model.url);
  await post(`${first.url}/v1/chat/completions`, chatRequest(), named("before"));
  await until(() => runTexts(folder).join().includes("Hello"));
  await postOutcome(first.url, { run: "after", success: true });
  await first.stop("SIGKILL");
  await using second = await serveCli(["proxy"], folder.path, model.url);
  await until(() => closedFiles(folder).length === 1);
  assert.equal((await postOutcome(second.url, { run: "before", success: false })).status, 200);
  await post(`${second.url}/v1/chat/completions`, chatRequest(), named("after"));
  await second.stop();
  const { runs } = await listRuns(undefined, { cwd: folder.path, sort: "name" });
  assert.deepEqual(runs.map(({ name, outcome }) => [name, outcome.success]), [["after", true], [
    "before",
    false,
  ]]);
});

Deno.test("a bad outcome is refused with its cause, and none comes from a page or without the token", async () => {
  await using rig = await proxied(undefined, { token: "a-long-token" });
  const [{ url }, good] = [rig.proxy, { run: "a", success: true }];
  const { origin } = new URL(url);
  const answers = [
    [400, /success must be a boolean/, postOutcome(url, { run: "a", success: "yes" })],
    [400, /reason/, postOutcome(url, { ...good, reasons: "x" })],
    [400, /The body must be an object/, post(`${url}/outcomes`, "run=a")],
    [413, /limit of 1 MB/, postOutcome(url, { ...good, reason: "x".repeat(2 ** 21) })],
    [405, /POST/, post(`${url}/outcomes`, "", { method: "GET" })],
    [401, /token/, postOutcome(origin, good)],
    [401, /token/, postOutcome(origin, good, { headers: { authorization: "Bearer wrong" } })],
    [403, /Web pages/, postOutcome(url, good, { headers: { origin: "null" } })],
    [202, /runs/, postOutcome(origin, good, { headers: { authorization: "Bearer a-long-token" } })],
    [202, /runs/, post(`${url}//outcomes/`, `\ufeff${JSON.stringify(good)}\r\n`)],
  ];
  for (const [status, words, answer] of answers) {
    assert.equal((await answer).status, status, String(words));
    assert.match((await answer).text, words);
  }
  assert.equal(rig.model.seen.length, 0);
});
