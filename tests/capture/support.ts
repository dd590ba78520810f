import { Buffer } from "node:buffer";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { restoreText } from "../../lib/store/run_file/restore.ts";
import { loadTrajectory, startProxy } from "../../mod.ts";
import { readRunFile } from "../../lib/store/run_file/reader.ts";
import { tempFolder } from "../support/folder.ts";

/** Keeps the machine's own proxy and gateways out of a test. An empty variable counts as unset. */
export const cleanEnv = Object.fromEntries(
  Object.keys(Deno.env.toObject())
    .filter((name) =>
      /_proxy$|^(OPENAI|ANTHROPIC|AZURE|GOOGLE|GEMINI|OLLAMA|GROQ|CLAUDE)_|TOOL_SEARCH/i.test(name)
    )
    .map((name) => [name, ""]),
);

export const chatRequest = (content = "Hi", more = {}) =>
  JSON.stringify({ model: "scripted", messages: [{ role: "user", content }], ...more });
export const chatReply = (content = "Hello") =>
  JSON.stringify({ choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }] });
export const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
export const chatDelta = (delta) => event({ choices: [{ index: 0, delta }] });
export const DONE = "data: [DONE]\n\n";
export const SSE = { "content-type": "text/event-stream" };

export async function bytesOf(stream) {
  return Buffer.concat(await Array.fromAsync(stream));
}

/** Waits for something that must come to pass. */
export async function until(condition) {
  for (let tries = 0; tries < 3000; tries++) {
    const value = await condition();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`Never happened: ${condition}`);
}

/** A loopback server. `answer(response, { url, headers, body })` gets each whole request; `seen` lists them. */
export async function upstream(answer = (response) => response.end(chatReply()), tls = undefined) {
  const seen = [];
  const sockets = new Set();
  const server = (tls ? https : http).createServer({ ...tls }, async (request, response) => {
    const body = await bytesOf(request).catch(() => undefined);
    if (!body) return;
    const { method, url, headers, rawHeaders, socket } = request;
    seen.push({ method, url, headers, rawHeaders, socket, body });
    await answer(response, seen.at(-1));
  });
  server.on("connection", (socket) => sockets.add(socket.on("error", () => {})));
  await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");
  const { port } = server.address();
  return {
    server,
    seen,
    port,
    url: `${tls ? "https" : "http"}://127.0.0.1:${port}`,
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** Starts a request with no help from a client library, and gives the reply once its head has come. */
export function open(url, body = chatRequest(), options = {}) {
  return new Promise((resolve, reject) =>
    http.request(url, { method: "POST", agent: false, ...options }, resolve).on("error", reject).end(body)
  );
}

export async function post(url, body = chatRequest(), options = {}) {
  const reply = await open(url, body, options);
  const bytes = await bytesOf(reply);
  return { status: reply.statusCode, headers: reply.headers, bytes, text: bytes.toString() };
}

/** The text of every run file in a folder. */
export function runTexts(folder) {
  const runs = folder.at(".hindcast", "runs");
  return (existsSync(runs) ? readdirSync(runs) : []).filter((name) => !name.endsWith(".tmp")).map((name) => {
    const bytes = readFileSync(`${runs}/${name}`);
    return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  });
}

export function parseRunFile(text) {
  const lines = text.split("\n").slice(0, -1).map((line, index) => ({
    value: JSON.parse(line),
    line: index + 1,
  }));
  return withRestore(readRunFile(lines, () => {}));
}

/** Adds `restore`, which gives the text of a call's request. */
export function withRestore(file) {
  const patchOf = (id) => file.entries.find((entry) => entry.id === id).request;
  return { ...file, restore: (id) => patchOf(id) && restoreText(patchOf(id), patchOf) };
}

/** A proxy in a folder of its own, with OpenAI's base URL and the endpoint `LLM_URL` on a loopback upstream. */
export async function proxied(answer = undefined, { files = {}, env = {}, ...options } = {}) {
  const folder = tempFolder(files);
  const model = await upstream(answer);
  const notes = [];
  const proxy = await startProxy({
    cwd: folder.path,
    env: { ...cleanEnv, OPENAI_BASE_URL: `${model.url}/v1`, LLM_URL: model.url, ...env },
    endpoints: ["LLM_URL"],
    onNote: (note) => notes.push(note),
    ...options,
  });
  const runs = async () => Promise.all((await proxy.close()).map(({ path }) => loadTrajectory(path)));
  return {
    folder,
    model,
    proxy,
    notes,
    runs,
    root: proxy.env.LLM_URL,
    chat: `${proxy.env.OPENAI_BASE_URL}/chat/completions`,
    replies: async () => (await runs())[0].steps.filter((step) => step.call),
    stored: async () => (await proxy.close(), runTexts(folder).join("")),
    async [Symbol.asyncDispose]() {
      await proxy.close();
      await model[Symbol.asyncDispose]();
      folder[Symbol.dispose]();
    },
  };
}

/** A command that runs some JavaScript, in which `chat(content, headers)` calls the model. */
export function agent(code) {
  const chat = `const chat = (content = "Hi", headers = {}, base = Deno.env.get("OPENAI_BASE_URL")) =>
    fetch(base + "/chat/completions", {
      method: "POST", headers, body: JSON.stringify({ messages: [{ role: "user", content }] }),
    }).then((reply) => reply.text());`;
  return [Deno.execPath(), "eval", "--quiet", "--no-config", `${chat}\n${code}`];
}
