import assert from "node:assert/strict";
import * as hc from "../../mod.ts";
import { chatDelta, chatRequest, DONE, post, SSE, upstream } from "../capture/support.ts";
import { chat, ClaudeLog } from "../catalog/claude_log.ts";
import { tempFolder } from "../support/folder.ts";
import { testNeeding } from "../support/needs.ts";
import { postOutcome, watching } from "../watch/support.ts";
import { browse } from "./support.ts";

const topOf = async (locator) => Math.round((await locator.boundingBox()).y);

testNeeding(
  "chromium",
  "a slow stream shows as waiting and then as its reply, which keeps its annotation",
  async () => {
    using folder = tempFolder({ ".hindcast/config.yaml": "" });
    await using browser = await browse([], folder.path);
    const { page, problems, open, panel, typeAfter } = browser;
    await open("/");
    const released = Promise.withResolvers();
    await using model = await upstream(async (response) => {
      response.writeHead(200, SSE).write(chatDelta({ role: "assistant", content: "At long " }));
      await released.promise;
      response.end(chatDelta({ content: "last." }) + DONE);
    });
    await using recorder = await hc.openRecorder({ cwd: folder.path });
    const body = chatRequest("First", { stream: true }).replace("{", '{"seed":12345678901234567891,');
    const reply = recorder.fetch(`${model.url}/v1/chat/completions`, { method: "POST", body }).then((each) =>
      each.text()
    );
    try {
      await page.click("tbody a");
      await page.getByText("Being recorded").waitFor();
      await panel("waiting");
      assert.doesNotMatch(await page.locator("#step .hc").textContent(), /failed/);
      await typeAfter("a", "too slow");
      await page.keyboard.press("Enter");
      await panel("annotated as mistake: too slow");
    } finally {
      released.resolve();
      await reply;
    }
    await panel("At long last.");
    await panel("annotated as mistake: too slow");
    await page.keyboard.press("r");
    await panel('"seed": 12345678901234567891');
    assert.deepEqual(problems, []);
  },
);

testNeeding(
  "chromium",
  "a reader keeps place, folds, focus and draft as sub-agents write and a run passes step 400",
  async () => {
    const main = new ClaudeLog("s1").user("Survey the code").call("m0", "task1", "Task", {
      prompt: "Look around",
    });
    const agent = new ClaudeLog("s1", { agentId: "a1", at: "2025-11-01T10:00:02Z" }).user("Look around");
    const work = (log, name, from, to) => {
      for (let at = from; at < to; at++) {
        log.call(`m${name}${at}`, `${name}${at}`, "Bash", { command: "make" }).result(
          `${name}${at}`,
          `${name} output ${at}.`,
        );
      }
      return String(log);
    };
    main.time += 3_600_000;
    using folder = tempFolder({
      ".hindcast/config.yaml": "",
      "logs/s1.jsonl": work(main, "main", 0, 190),
      "logs/s1/subagents/agent-a1.jsonl": work(agent, "sub", 0, 2),
    });
    await using browser = await browse(["logs"], folder.path);
    const { page, problems, open, panel, typeAfter } = browser;
    const requests = [];
    await open("/runs/s1");
    page.on("request", (request) => requests.push(request.url()));
    const fold = page.locator("details", { hasText: "2 threads" });
    await fold.locator("summary").click();
    const line = page.locator("a.hc-line", { hasText: "main output 185." });
    await line.click();
    await page.keyboard.press("k");
    await panel(/Step 377: assistant[^]*main output 185/);
    await typeAfter("a", "this very call");
    const top = await topOf(line);

    folder.write("logs/s1/subagents/agent-a1.jsonl", work(agent, "sub", 2, 22));
    folder.write("logs/s1.jsonl", work(main, "main", 190, 200));
    await page.getByText("main output 199.").waitFor();
    await panel(/Step 417: assistant[^]*main output 185/);
    assert.ok(Math.abs(await topOf(line) - top) <= 1);
    assert.match(page.url(), /steps\/417$/);
    assert.equal(await fold.getAttribute("open"), null);
    assert.equal(await page.locator("input:focus").inputValue(), "this very call");

    await page.keyboard.press("Enter");
    await panel("this very call");
    folder.write("logs/s1/subagents/agent-a1.jsonl", work(agent, "sub", 22, 23));
    await panel(/Step 419: assistant[^]*this very call[^]*main output 185/);
    assert.ok(requests.length < 20, "it asks only when it is told of a change");
    assert.deepEqual(problems, []);
  },
);

testNeeding(
  "chromium",
  "a list keeps its selected row as runs arrive, and says when the server has gone",
  async () => {
    using folder = tempFolder({ "logs/b.json": chat("First"), "logs/c.json": chat("Second") });
    await using browser = await browse(["logs"], folder.path);
    const { ui, page, open } = browser;
    await open("/");
    for (const key of "jj") await page.keyboard.press(key);
    folder.write("logs/a.json", chat("A newcomer"));
    await page.getByText("A newcomer").waitFor();
    assert.equal(await page.locator(":focus").textContent(), "c");
    await ui[Symbol.asyncDispose]();
    await page.getByText("The server has stopped").waitFor();
  },
);

testNeeding(
  "chromium",
  "an alert of a watch comes to the open page of trends, with links to its runs",
  async () => {
    await using rig = await watching({ rates: { failures: 0.02 }, files: { ".hindcast/config.yaml": "" } });
    await using browser = await browse([], rig.folder.path);
    const { page, open } = browser;
    await open("/trends");
    await page.getByText("No alerts have been raised").waitFor();
    for (let number = 0; number < 20; number++) {
      const { headers } = await post(`${rig.url}/v1/chat/completions`, chatRequest());
      await postOutcome(rig.url, { run: headers["x-hindcast-run"], success: false });
    }
    await page.getByText("Still raised: failures").waitFor();
    await page.locator("tr", { hasText: "failure rate rose" }).getByRole("link").first().click();
    await page.locator("dd", { hasText: "failed" }).waitFor();
  },
);
