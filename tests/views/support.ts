import { chromium } from "playwright-core";
import { cliCommand } from "../support/cli.ts";
import { conversation } from "../support/conversation.ts";
import { onPath } from "../support/needs.ts";

export const KEY = `sk-ant-api03-${"Zq7Lw2Xv9Kd4".repeat(8)}AA`;

export const display = (value) => value[Symbol.for("Jupyter.display")]();

/** A log whose third identical call, at step 5, is a hit of `repeated-call`. */
export const looping = () =>
  conversation(...Array(3).fill(["search", { query: "zebra crossing" }, "no results"]), "I gave up.");

/** Markup, terminal escapes and a direction override, which must all stay text. */
export const planted = (field) =>
  `</pre></title>"'><img src=x onerror=alert(1) class=planted><script>alert(1)</script>\x1b[31m\x1b]0;x\x07\x9b\u202e${field}`;

/** A run with `text(field)` in every field that holds text. */
export function runWith(text) {
  const call = { id: text("id"), name: text("tool"), input: { [text("key")]: text("argument") } };
  const reply = {
    role: "assistant",
    name: text("speaker"),
    text: text("reply"),
    reasoning: text("reasoning"),
  };
  const figures = {
    model: text("model"),
    stopReason: text("stop"),
    usage: { input: 9, output: 3 },
    cost: 0.1,
  };
  const result = {
    role: "tool",
    name: call.name,
    toolCallId: call.id,
    text: text("result"),
    error: text("error"),
  };
  const decision = { name: text("decision"), options: [text("option")], chosen: text("option") };
  const steps = [
    { role: "user", text: text("question") },
    ...Array(3).fill([{ ...reply, ...figures, toolCalls: [call] }, result]).flat(),
    { role: "span", name: text("span"), text: "", thread: 1, decision, changed: { system: text("system") } },
  ];
  return {
    id: text("run"),
    format: text("format"),
    task: text("task"),
    steps: steps.map((step, index) => ({ index, thread: 0, toolCalls: [], ...step })),
    threads: [{}, { label: text("thread"), parent: 0 }],
    tools: [],
    warnings: [text("warning")],
  };
}

/** A page in real Chromium. `requests` and `problems` list what it fetched and what went wrong in it. */
export async function openBrowser(options = {}) {
  const browser = await chromium.launch({ executablePath: onPath("chromium") });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
  const [requests, problems] = [[], []];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => dialog.dismiss(problems.push("a script ran")));
  return { page, requests, problems, [Symbol.asyncDispose]: () => browser.close() };
}

/** The real `ui` command, on a free port. */
export async function startUi(args, cwd, env = {}) {
  const child = new Deno.Command(cliCommand[0], {
    args: [...cliCommand.slice(1), "ui", ...args, "--port", "0", "--json"],
    cwd,
    env,
    stdout: "piped",
  }).spawn();
  let line = "";
  for await (line of child.stdout.pipeThrough(new TextDecoderStream())) break;
  let stopped;
  const served = JSON.parse(line);
  return {
    ...served,
    /** The address of a page, with the token. */
    at(path) {
      const address = new URL(path, served.url);
      address.searchParams.set("token", served.token);
      return address.href;
    },
    async [Symbol.asyncDispose]() {
      await (stopped ??= (child.kill(), child.status));
    },
  };
}

/** A saved notebook with a cell for each item: prose for a string, else code that showed the value. */
export async function notebookOf(...items) {
  const cells = [];
  for (const item of items) {
    if (typeof item === "string") cells.push({ cell_type: "markdown", source: item });
    else {
      const outputs = [{ output_type: "execute_result", metadata: {}, data: await display(item) }];
      cells.push({ cell_type: "code", source: "value", execution_count: 1, outputs });
    }
  }
  return { nbformat: 4, metadata: {}, cells };
}
