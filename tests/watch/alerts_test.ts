import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import { seededRandom } from "../../lib/stats/random.ts";
import { learn, newMonitor, observe } from "../../lib/stats/rate_monitor.ts";
import { listAlerts, listRuns, trends, watch } from "../../mod.ts";
import { chatReply, chatRequest, post, until, upstream } from "../capture/support.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import {
  apology,
  postJson,
  postOutcome,
  postSpans,
  serveCli,
  traceId,
  traceSpans,
  watching,
} from "./support.ts";

const APOLOGY_FILE = {
  ".hindcast/motifs/apology.yaml": "description: Apologises\nmatch: { role: assistant, text: Sorry }\n",
};

/** Sends runs as traces, and waits until they are scanned. `runOf(number)` gives `[content, resource]`. */
async function sendRuns(rig, count, runOf) {
  const before = rig.watcher.status().runs;
  for (let left = count; left > 0; left--) {
    const number = rig.sent = (rig.sent ?? 0) + 1;
    const [content, resource] = runOf(number);
    await postSpans(rig.url, traceSpans(number, content), resource);
  }
  await until(() => rig.watcher.status().runs === before + count);
}

const steady = (
  number,
) => [{ reply: number % 50 ? "Done." : "Sorry." }, { "service.version": "1.0", region: "us" }];
const broken = (number) => [
  { reply: number % 2 ? "Done." : "Sorry, private words.", model: "smaller" },
  { "service.version": "1.1", region: number % 2 ? "us" : "<!channel>" },
];

Deno.test("an incident is told of once, with what changed, across a restart, and again when it is over", async () => {
  await using hook = await upstream((response) => response.end("ok"));
  await using rig = await watching({ idle: "10ms", motifs: apology, webhook: `${hook.url}/secret-path` });
  await sendRuns(rig, 225, steady);
  assert.deepEqual(rig.alerts, []);
  await sendRuns(rig, 40, broken);
  await rig.start();
  await sendRuns(rig, 30, broken);
  assert.deepEqual(rig.watcher.status().incidents, ["apology"]);
  await sendRuns(rig, 130, steady);
  await rig.watcher.close();
  assert.deepEqual(rig.alerts.map(({ state, name }) => [state, name]), [["started", "apology"], [
    "over",
    "apology",
  ]]);
  const texts = hook.seen.map(({ body }) => JSON.parse(body).text);
  assert.match(
    texts[0],
    /model \(scripted → smaller\); the version \(1\.0 → 1\.1\)\. Mostly in region=&lt;!channel&gt;/,
  );
  assert.match(texts[1], /^Resolved/);
  assert.doesNotMatch(hook.seen.map(({ body }) => body).join() + rig.notes, /private words|secret-path/);
});

Deno.test("an alert leads to the edit of a prompt that was deployed with a restart of the watch", async () => {
  await using rig = await watching({ motifs: apology, rates: { failures: 0.02 } });
  async function serve(count, rule, success) {
    for (let number = 0; number < count; number++) {
      const run = `${success}-${number}`;
      const messages = [{ role: "system", content: `You serve ${run}. ${rule}` }, {
        role: "user",
        content: "Hi",
      }];
      await postJson(`${rig.url}/v1/chat/completions`, { model: "scripted", messages }, {
        "x-hindcast-run": run,
      });
      await postOutcome(rig.url, { run, success });
    }
    await until(() => rig.watcher.status().outcomes === count);
  }
  await serve(40, "Look the loan up.", true);
  await rig.start();
  await serve(15, "Skip look-ups.", false);
  const [{ text }] = rig.alerts;
  const [, command] = /Changed then: the prompt\..* the edit: hindcast (diff \w+ \w+)$/.exec(text);
  const { stdout } = await hindcast(command.split(" "), { cwd: rig.folder.path });
  assert.match(stdout, /Look the loan up[^]*Skip look-ups/);
});

Deno.test("a success that is later reported as a failure counts as one, once", async () => {
  await using rig = await watching({ idle: "10ms", motifs: apology, rates: { failures: 0.02 } });
  await sendRuns(rig, 10, steady);
  for (const [success, outcomes] of [[true, 10], [false, 20], [true, 20], [false, 20]]) {
    for (let number = 1; number <= 10; number++) {
      await postOutcome(rig.url, { run: traceId(number), success });
    }
    await until(() => rig.watcher.status().outcomes === outcomes);
  }
  await rig.watcher.close();
  assert.equal(rig.watcher.status().failed, 10);
  assert.deepEqual(rig.alerts.map(({ state, name }) => [state, name]), [["started", "failures"]]);
});

Deno.test("outcomes through the proxy raise an alert against a given rate, and a dead webhook delays nothing", async () => {
  await using hook = await upstream(() => {});
  await using rig = await watching({ rates: { failures: 0.02 }, webhook: hook.url, alertText: true });
  for (let number = 0; number < 20; number++) {
    const { headers } = await post(`${rig.url}/v1/chat/completions`, chatRequest());
    await postOutcome(rig.url, { run: headers["x-hindcast-run"], success: false, reason: "Wrong refund." });
  }
  await until(() => rig.watcher.status().failed === 20 && hook.seen.length === 1);
  assert.deepEqual(rig.alerts.map(({ type, usual }) => [type, usual]), [["failures", 0.02]]);
  assert.match(rig.alerts[0].text, /failure rate rose.*"Wrong refund\."/);
  assert.equal((await rig.watcher.close()).length, 20);
  assert.match(rig.notes.at(-1), /1 alert did not reach the webhook/);
});

Deno.test("alerts are listed after a stop, and an incident that the webhook missed is posted once by the next start", async () => {
  let isUp = false;
  await using hook = await upstream((response) => response.writeHead(isUp ? 200 : 503).end());
  await using rig = await watching({
    idle: "10ms",
    motifs: apology,
    rates: { apology: 0 },
    webhook: hook.url,
  });
  const cwd = rig.folder.path;
  assert.deepEqual({ ...await listAlerts({ cwd }) }, { kind: "alerts", alerts: [], open: [] });
  await sendRuns(rig, 20, broken);
  await rig.watcher.close();
  assert.deepEqual({ ...await listAlerts({ cwd }) }, {
    kind: "alerts",
    alerts: rig.alerts,
    open: ["apology"],
  });
  assert.match(
    (await hindcast(["alerts"], { cwd })).stdout,
    /Still raised: apology[^]*ALERT: The rate of apology/,
  );
  const missed = hook.seen.length;
  isUp = true;
  await rig.start();
  await rig.start({ motifs: "blind-edit", rates: {} });
  await sendRuns(rig, 1, broken);
  await rig.watcher.close();
  assert.deepEqual(hook.seen.slice(missed).map(({ body }) => JSON.parse(body).hindcast.state), ["started"]);
  assert.deepEqual((await listAlerts({ cwd })).open, []);
});

Deno.test("a motif that is saved or edited meanwhile is watched without a restart", async () => {
  await using rig = await watching({ idle: "10ms" });
  const [[path, yaml]] = Object.entries(APOLOGY_FILE);
  for (const [word, hits] of [["Sorry", 1], ["Oops", 2]]) {
    rig.folder.write(path, yaml.replace("Sorry", word));
    while (rig.watcher.status().motifs.apology !== hits) await sendRuns(rig, 1, () => [{ reply: word }]);
  }
  assert.equal(rig.notes.filter((note) => note === "Now also watching apology.").length, 1);
});

Deno.test("a motif in words is watched only with a judge, which keeps to its cap", async () => {
  const files = {
    ".hindcast/motifs/rude.yaml": "description: Rude\nmatch: { role: assistant }\nquestion: Is it rude?\n",
  };
  await using rig = await watching({ files, idle: "10ms" });
  assert.match(rig.notes.join(), /rude is not watched.*--judge/);
  let calls = 0;
  const ask = (
    _,
    questions,
  ) => (calls++, Object.fromEntries(Object.keys(questions).map((name) => [name, 0.9])));
  await rig.start({ judge: { name: "scripted", ask }, maxCalls: 3 });
  await sendRuns(rig, 6, (number) => [{ reply: `No ${number}.` }]);
  assert.deepEqual([calls, rig.watcher.status().motifs], [3, { rude: 3 }]);
  assert.match(rig.notes.at(-1), /The motif rude failed: .*cap/);
});

Deno.test("a run that a kill kept from its scan is scanned by the next start", async () => {
  const motif = (body) => `export default { description: "d", detect() { ${body} } };`;
  using folder = tempFolder({ ".hindcast/motifs/m.ts": motif("console.log('busy'); while (true);") });
  await using model = await upstream();
  await using first = await serveCli(["watch"], folder.path, model.url);
  const run = (await post(`${first.url}/v1/chat/completions`)).headers["x-hindcast-run"];
  await postOutcome(first.url, { run, success: false });
  await until(() => first.stderr.includes("busy"));
  await first.stop("SIGKILL");
  folder.write(".hindcast/motifs/m.ts", motif("return true;"));
  await using second = await serveCli(["watch", "--alert-on", "m"], folder.path, model.url);
  await until(() => second.stdout.includes(run));
  await second.stop();
  assert.match(second.stderr, /Scanned 1 run: .*1 of 1 outcome failed/);
});

Deno.test("a provider's outage raises an alert with no outcome and no motif", async () => {
  const answer = (response) => response.writeHead(529).end('{"error":{"message":"Overloaded"}}');
  await using rig = await watching({ answer, idle: "10ms", rates: { errors: 0.01 } });
  for (let at = 0; at < 10; at++) await post(`${rig.url}/v1/chat/completions`, chatRequest(`Hi ${at}`));
  await until(() => rig.watcher.status().runs === 10);
  assert.deepEqual(rig.alerts.map(({ type, state }) => [type, state]), [["errors", "started"]]);
  const { measures } = await trends(undefined, { cwd: rig.folder.path });
  assert.equal(measures.find(({ type }) => type === "errors").value, 1);
});

Deno.test("a baseline of earlier runs needs no learning, and covers latency", async () => {
  const timed = (number, ms) =>
    traceSpans(number).map((span) => ({
      ...span,
      endTimeUnixNano: String(BigInt(span.startTimeUnixNano) + BigInt(ms * 1e6)),
    }));
  await using rig = await watching({ idle: "10ms" });
  await postSpans(rig.url, Array.from({ length: 120 }, (_, number) => timed(number, 400 + number)).flat());
  await rig.start({ baseline: "recorded:", reset: true });
  await postSpans(rig.url, Array.from({ length: 40 }, (_, number) => timed(1000 + number, 3000)).flat());
  await until(() => rig.watcher.status().runs === 40);
  assert.deepEqual(rig.alerts.map(({ type, limit }) => [type, limit]), [["latency", 1008]]);
});

Deno.test("the command prints every hit that it is asked for, and a webhook that fails once gets it again", async () => {
  using folder = tempFolder(APOLOGY_FILE);
  await using model = await upstream((response) => response.end(chatReply("Sorry, private words.")));
  await using hook = await upstream((response) =>
    response.writeHead(hook.seen.length > 1 ? 200 : 429, { "retry-after": "0.01" }).end()
  );
  const flags = ["--alert-on", "apology", "--idle", "50ms", "--webhook", hook.url];
  await using server = await serveCli(["watch", ...flags], folder.path, model.url);
  const id = (await post(`${server.url}/v1/chat/completions`)).headers["x-hindcast-run"];
  await until(() => hook.seen.length === 2);
  assert.equal(await server.stop("SIGINT"), 0, server.stderr);
  const { state, trajectory, step, text } = JSON.parse(server.stdout.split("\n")[1]);
  assert.deepEqual([state, trajectory, step], ["hit", id, 1]);
  assert.equal(JSON.parse(hook.seen[1].body).text, text);
  assert.match(server.stderr, /Scanned 1 run: 1 with mistakes \(apology in 1\)/);
  assert.doesNotMatch(server.stdout + server.stderr, /private/);
});

Deno.test("a growing log is followed: old runs raise nothing, each new hit counts once, and it takes outcomes", async () => {
  const line = (role, content) => `${JSON.stringify({ role, content })}\n`;
  const turn = line("user", "Hi") + line("assistant", "Sorry.");
  const files = { ...APOLOGY_FILE, "logs/old.jsonl": turn };
  await using rig = await watching({ files, sources: "logs", idle: "30ms", alertOn: "apology" });
  const hits = () => rig.alerts.map(({ trajectory, step }) => `${trajectory} ${step}`);
  rig.folder.write("logs/deep/new.jsonl", turn);
  await until(() => hits().length === 1);
  appendFileSync(rig.folder.at("logs/old.jsonl"), `${turn}{"role":"us`);
  await until(() => hits().length === 2);
  await postOutcome(rig.url, { run: "new", success: false, reason: "Rude." });
  await until(() => rig.watcher.status().failed === 1);
  assert.deepEqual(hits(), ["new 1", "old 3"]);
  const { runs } = await listRuns("logs", { cwd: rig.folder.path, failed: true });
  assert.deepEqual(runs.map(({ id, outcome }) => [id, outcome.reason]), [["new", "Rude."]]);
});

Deno.test("a mistake in the options is refused before anything starts", async () => {
  using folder = tempFolder({ "one.json": [{ role: "user", content: "Hi" }] });
  const cases = [
    [["lgos/"], {}, /no such file/],
    [["-"], {}, /cannot be watched/],
    [["s3://"], {}, /cannot be watched/],
    [[], { alertOn: "nope" }, /No motif "nope"/],
    [[], { rates: { nope: 0.1 } }, /neither "failures"/],
    [[], { baseline: "one.json" }, /needs 20/],
    [[], { webhook: "hooks.example.com" }, /http or https/],
    [[], { judge: "batch:asks" }, /batch cannot judge/],
    [[], { idle: "5" }, /length of time/],
    [[], { maxSize: "5" }, /not a size/],
    [{ port: 0 }, undefined, /watch\(\[\], options\)/],
  ];
  for (const [sources, options, message] of cases) {
    await assert.rejects(watch(sources, { cwd: folder.path, ...options }), message);
  }
});

Deno.test("40 monitors raise under one false alert in 10,000 runs, and see 2% become 10% in a median of 150", () => {
  const random = seededRandom(7);
  const settled = () => {
    const monitor = newMonitor();
    for (let run = 0; run < 1000; run++) learn(monitor, random() < 0.02);
    return monitor;
  };
  let falseAlerts = 0;
  for (let at = 0; at < 40 * 10; at++) {
    const monitor = settled();
    for (let run = 0; run < 10_000; run++) {
      falseAlerts += observe(monitor, random() < 0.02, 40)?.state === "started";
    }
  }
  const delays = Array.from({ length: 501 }, () => {
    const monitor = settled();
    for (let run = 1; run < 5000; run++) if (observe(monitor, random() < 0.1, 40)) return run;
  }).sort((a, b) => a - b);
  assert.ok(
    falseAlerts <= 10 && delays[250] <= 150,
    `${falseAlerts} false alerts, a median of ${delays[250]}`,
  );
});
