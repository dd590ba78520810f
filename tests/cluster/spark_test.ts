import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { promisify } from "node:util";
import { cliCommand, hindcast } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { python, testNeeding } from "../support/needs.ts";
import { startGateway } from "./gateway.ts";
import { password, sampleLogs } from "./logs.ts";
import { awsEnvironment, keys, startSeaweed } from "./seaweed.ts";
import { privateSpark, processesBelow, TWO_EXECUTORS } from "./spark.ts";

const LOGS = "s3://traces/logs";
/** These runs are over before Java's optimiser would pay. */
const QUICK_START = { JAVA_TOOL_OPTIONS: "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC" };

const MOTIF = {
  ".hindcast/motifs/sorry/word.txt": "Sorry",
  ".hindcast/motifs/sorry/motif.ts":
    `const word = Deno.readTextFileSync(new URL("word.txt", import.meta.url));
const may = (name) => Deno.permissions.querySync({ name }).state === "granted";
export default {
  description: "Apologises",
  detect: ({ text }) => text.includes(word) && \`\${text} Granted: \${["net", "env", "read", "write", "run"].filter(may).length}\`,
};`,
};

const READ_TABLES = `import duckdb, json
from pyspark.sql import SparkSession
tables = ["runs", "steps", "calls", "hits"]
def duck(folder, table):
    return f"read_parquet('{folder}/{table}/*/*.parquet', hive_partitioning = true)"
rows = {folder: [duckdb.sql(f"select t::varchar from {duck(folder, table)} t order by 1").fetchall() for table in tables]
        for folder in ["here", "away"]}
spark = SparkSession.builder.master("local[1]").config("spark.sql.shuffle.partitions", 1).getOrCreate()
sql = "select cast(day as string), count(*), sum(input_tokens), min({}(started_at)) from {} group by 1 order by 1 nulls last"
spark.read.parquet("away/steps").createTempView("steps")
days = [duckdb.sql(sql.format("epoch_ms", duck("away", "steps"))).fetchall(), spark.sql(sql.format("unix_millis", "steps")).collect()]
print(json.dumps({**rows, "days": days}))`;

testNeeding(["spark", "java", "weed"], "a cluster gives what one machine gives", async (test) => {
  await using store = await startSeaweed();
  using gateway = await startGateway(store.endpoint);
  // An executor of local-cluster would inherit the driver's key.
  using spark = privateSpark("spark.executorEnv.AWS_SECRET_ACCESS_KEY not-the-key");
  using folder = tempFolder(MOTIF);
  await store.put(sampleLogs());
  const env = { ...awsEnvironment(gateway.endpoint), ...spark.env, ...QUICK_START, DB_PASSWORD: password };
  const start = ([program, ...args]) => {
    rmSync(folder.at(".hindcast", "cache"), { recursive: true, force: true });
    return promisify(execFile)(program, args, { cwd: folder.path, env: { ...Deno.env.toObject(), ...env } });
  };
  const cli = (...args) => start([...cliCommand, ...args, "--json"]);
  const resultOf = async (running) => JSON.parse((await running).stdout);
  const killExecutor = ({ child }, program) => {
    const processes = processesBelow(child.pid);
    const [busy] = processes.filter(({ line }) => line.includes("CoarseGrainedExecutorBackend")).filter((
      { pid },
    ) => processesBelow(pid).some(({ line }) => line.includes(program)));
    Deno.kill(busy.pid, "SIGKILL");
    return processes.map(({ line }) => line).join("\n");
  };

  await test.step("in a scan, with a resumed log and its parent apart and an executor killed", async () => {
    const here = await resultOf(cli("scan", LOGS));
    const running = cli("scan", LOGS, "--spark", TWO_EXECUTORS);
    const both = Promise.withResolvers();
    let [waiting, commandLines] = [0, ""];
    gateway.before = async (key) => {
      if (!/parent|resumed/.test(key)) return;
      // Each executor has one core, so the two can only be asked for together by different executors.
      if (++waiting === 2) both.resolve();
      await both.promise;
      // The third time, Spark is in the middle of a later job.
      if (waiting > 2) commandLines ||= killExecutor(running, "findings.ts");
    };
    assert.deepEqual(await resultOf(running), here);
    assert.match(
      here.runs.find(({ id }) => id === "resumed").warnings[0],
      /3 copied replies are counted in parent/,
    );
    const notes = here.hits.filter(({ motif }) => motif === "sorry").map(({ note }) => note);
    assert.deepEqual(notes.map((note) => note.replace(/\[.*\]/, "*")), [
      "Sorry, * is wrong. Granted: 0",
      "Sorry. Granted: 0",
      "Sorry. Granted: 0",
    ]);
    assert.match(commandLines, /findings\.ts/);
    for (const secret of [keys.secretAccessKey, keys.accessKeyId, password]) {
      assert.ok(!commandLines.includes(secret));
    }
    gateway.before = undefined;
  });

  await test.step("in an export with an executor killed, whose tables DuckDB and Spark read", async () => {
    const here = await resultOf(cli("export", LOGS, "-o", "here", "--by-day"));
    const running = cli("export", LOGS, "-o", "away", "--spark", TWO_EXECUTORS);
    let reads = 0;
    // The first read lists the runs, and the second writes them.
    gateway.before = (key) =>
      void (key.endsWith("refunds.jsonl") && ++reads === 2 && killExecutor(running, "days/executor.ts"));
    const away = await resultOf(running);
    assert.deepEqual([JSON.stringify(away), reads], [JSON.stringify(here).replaceAll("here/", "away/"), 3]);
    gateway.before = undefined;

    const tables = await resultOf(start([python, "-c", READ_TABLES]));
    assert.deepEqual(tables.away, tables.here);
    assert.ok(!JSON.stringify(tables.away).includes(password));
    const days = [
      ["2025-10-31", 8, 40, Date.parse("2025-10-31T23:59:59Z")],
      ["2025-11-01", 22, 80, Date.parse("2025-11-01T10:00:01Z")],
      [null, 60, null, null],
    ];
    assert.deepEqual(tables.days, [days, days]);
  });

  await test.step("in an explanation", async () => {
    const source = `${LOGS}/refunds.jsonl`;
    const here = await resultOf(cli("explain", source));
    assert.equal(here.causes[0].runs.length, 10);
    assert.deepEqual(await resultOf(cli("explain", source, "--spark", "local[1]")), here);
  });
});

Deno.test("without Spark, --spark says what to install", async () => {
  using folder = tempFolder({ ...sampleLogs(), ...MOTIF });
  const env = { SPARK_HOME: folder.path };
  const { stderr } = await hindcast(["scan", "logs", "--spark", "local"], { cwd: folder.path, env });
  assert.match(stderr, /^error: --spark needs spark-submit/);
});
