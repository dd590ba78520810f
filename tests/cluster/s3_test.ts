import { GetObjectCommand } from "@aws-sdk/client-s3";
import assert from "node:assert/strict";
import { chat, smallSession } from "../catalog/claude_log.ts";
import { hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { answerWithFault, startGateway } from "./gateway.ts";
import { sampleLogs } from "./logs.ts";
import { awsEnvironment, keys, startSeaweed } from "./seaweed.ts";

const LOGS = "s3://traces/logs";

/** A key depends on where its log is, unless the log has an id of its own. */
function withoutPlaces(result) {
  return JSON.parse(
    JSON.stringify(result).replaceAll("s3://traces/", "").replace(/"(\w{10})-\w{10}"/g, '"$1"'),
  );
}

testNeeding("weed", "runs in a bucket", async (test) => {
  await using store = await startSeaweed();
  using gateway = await startGateway(store.endpoint);
  const logs = sampleLogs();
  using folder = tempFolder({ ...logs, ".hindcast/config.yaml": "" });
  await store.put(logs);
  const run = (args, env = {}) => {
    gateway.reads = [];
    return hindcast(args, { cwd: folder.path, env: { ...awsEnvironment(gateway.endpoint), ...env } });
  };
  const json = async (args, env) => {
    const { code, stdout, stderr } = await run([...args, "--json"], env);
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  };

  await test.step("give what the same files give, through a busy store and a broken download", async () => {
    const faults = [
      (response) => answerWithFault(response, 503, "SlowDown"),
      (
        response,
      ) => (response.writeHead(200, { "content-length": 999 }).write("{", () => response.destroy()), true),
    ];
    gateway.before = (key, response) => key.endsWith("parent.jsonl") && faults.shift()?.(response);
    const scan = await json(["scan", LOGS]);
    assert.deepEqual([scan.runs.length, faults.length], [24, 0]);
    assert.deepEqual(withoutPlaces(scan), withoutPlaces(await json(["scan", "logs"])));
  });

  await test.step("are read again only where an ETag has changed", async () => {
    await store.put({ "logs/refunds.jsonl": logs["logs/refunds.jsonl"], "logs/e.json": chat("New") });
    assert.equal((await json(["scan", LOGS])).runs.length, 25);
    assert.deepEqual(gateway.reads, ["logs/e.json"]);
    await store.put({ "logs/e.json": chat("Now") });
    const { runs } = await json(["ls", `${LOGS}/e*`]);
    assert.deepEqual([runs.map(({ task }) => task), gateway.reads], [["Now"], ["logs/e.json"]]);
  });

  await test.step("can be named one by one, labelled and saved in a session", async () => {
    const name = "s3a://traces/logs/d/new.jsonl#new";
    await json(["label", name, "fail"]);
    await json(["session", "start", LOGS, "--failed", "--where", "format=claude-code", "--name", "bad"]);
    const { runs } = await json(["ls", "bad"]);
    assert.deepEqual(runs.map(({ source, steps }) => [source, steps]), [[`${LOGS}/d/new.jsonl`, 8]]);
  });

  await test.step("are found past the first page, and a large one is read whole", async () => {
    const fillers = Array.from({ length: 1000 }, (_, number) => [`many/.${number}`, "-"]);
    const large = smallSession("large").note({ type: "filler", text: "x".repeat(33 * 2 ** 20) }).user("Bye");
    await store.put({ ...Object.fromEntries(fillers), "many/last.jsonl": String(large) });
    assert.deepEqual((await json(["ls", "s3://traces/many/"])).runs.map(({ steps }) => steps), [7]);
  });

  await test.step("a forbidden object is skipped until it can be read, and a store that is down is an error", async () => {
    await store.put({ "few/a.json": chat("A"), "few/b.json": chat("B") });
    gateway.before = (key, response) =>
      key === "few/b.json" && answerWithFault(response, 403, "AccessDenied");
    const { runs, skipped } = await json(["ls", "s3://traces/few"]);
    assert.deepEqual([runs.length, skipped.map(({ source }) => source)], [1, ["s3://traces/few/b.json"]]);
    gateway.before = (_key, response) => answerWithFault(response, 500, "InternalError");
    const { code, stderr } = await run(["ls", "s3://traces/few"], { AWS_MAX_ATTEMPTS: "2" });
    assert.deepEqual([code > 0, gateway.reads], [true, ["few/b.json", "few/b.json"]]);
    assert.match(stderr, /^error: s3:\/\/traces\/few\/b.json: the store answered 500 InternalError/);
    gateway.before = undefined;
    assert.equal((await json(["ls", "s3://traces/few"])).runs.length, 2);
  });

  await test.step("credentials come from a profile or a role, and their lack is named", async () => {
    const none = awsEnvironment("", {});
    const config = folder.write(
      "aws-config",
      `[profile lake]\nendpoint_url = ${gateway.endpoint}\naws_access_key_id = ${keys.accessKeyId}\naws_secret_access_key = ${keys.secretAccessKey}\n`,
    );
    const list = ["ls", "s3://traces/few"];
    assert.equal(
      (await json(list, { ...none, AWS_CONFIG_FILE: config, AWS_PROFILE: "lake" })).runs.length,
      2,
    );

    const role = {
      AccessKeyId: keys.accessKeyId,
      SecretAccessKey: keys.secretAccessKey,
      Token: "",
      Expiration: "2999-01-01T00:00:00Z",
    };
    await using metadata = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      ({ url }) => url.endsWith("/reader") ? Response.json(role) : new Response("reader"),
    );
    const keyless = awsEnvironment(gateway.endpoint, {});
    const standIn = {
      AWS_EC2_METADATA_DISABLED: "false",
      AWS_EC2_METADATA_SERVICE_ENDPOINT: `http://127.0.0.1:${metadata.addr.port}`,
    };
    assert.equal((await json(list, { ...keyless, ...standIn })).runs.length, 2);
    assert.match((await run(list, keyless)).stderr, /^error: s3:\/\/traces\/few: found no AWS credentials/);
  });

  await test.step("an export goes to a bucket as one file, or as tables that grow", async () => {
    await json(["export", "s3://traces/few", "-o", "s3://traces/out/runs.csv"]);
    const { Body } = await store.client.send(new GetObjectCommand({ Bucket: "traces", Key: "out/runs.csv" }));
    assert.equal((await Body.transformToString()).trimEnd().split("\n").length, 3);
    const over = await run(["export", "s3://traces/few", "-o", "s3://traces/few/a.json", "-f", "messages"]);
    assert.match(over.stderr, /would replace s3:\/\/traces\/few\/a.json/);

    const add = ["export", "s3://traces/few", "-o", "s3://traces/tables"];
    assert.equal(
      (await json(add)).files[0].path,
      "s3://traces/tables/runs/day=__HIVE_DEFAULT_PARTITION__/part-1-0.parquet",
    );
    await store.put({ "few/b.json": [...chat("B"), ...chat("More")] });
    const { runs, unchanged } = await json(add);
    assert.deepEqual([runs, unchanged], [1, 1]);
  });
});

Deno.test("a command that writes only local files refuses an address in a bucket", async () => {
  using folder = tempFolder({ "a.json": chat("A") });
  const commands = [
    "report @ -o",
    "notebook @ -o",
    "baseline save @ -o",
    "extract @ --out",
    "scan @ --junit",
  ];
  for (const command of commands) {
    const args = [...command.replace("@", "a.json").split(" "), "s3://traces/out"];
    const { code, stderr } = await hindcast(args, { cwd: folder.path });
    assert.deepEqual([code, /must be a local path/.test(stderr)], [2, true], command);
  }
});
