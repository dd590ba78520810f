import assert from "node:assert/strict";
import { WebSocketServer } from "ws";
import { ANSWER, providerEnv, scriptedProvider } from "../capture/clients/provider.ts";
import { cleanEnv } from "../capture/support.ts";
import { python, testNeeding } from "../support/needs.ts";
import { agent, project, pythonClients } from "./support.ts";

/** A project whose scripted model echoes each input over a WebSocket, and drops the socket on "Drop". */
async function socketProject() {
  const at = await project();
  const heard = [];
  new WebSocketServer({ server: at.model.server }).on(
    "connection",
    (socket) =>
      socket.on("message", (message) => {
        const { input } = JSON.parse(message);
        heard.push(input);
        const output = [{
          type: "message",
          role: "assistant",
          content: [{ type: "output_text", text: `${input} é` }],
        }];
        socket.send(JSON.stringify({ type: "response.created" }), () => {
          if (input === "Drop") return socket.terminate();
          socket.send(
            JSON.stringify({ type: "response.completed", response: { id: `resp_${heard.length}`, output } }),
          );
        });
      }),
  );
  return Object.assign(at, { heard });
}

/** An agent that sends each input in turn, prints every event, and hides any error. */
const talker = (inputs, path = "/responses") =>
  agent(`const inputs = ${JSON.stringify(inputs)};
    const socket = new WebSocket(Deno.env.get("OPENAI_BASE_URL").replace("http", "ws") + "${path}");
    const next = (previous_response_id) => inputs.length
      ? socket.send(JSON.stringify({ type: "response.create", model: "scripted", input: inputs.shift(), previous_response_id }))
      : socket.close();
    socket.onopen = () => next();
    socket.onmessage = ({ data }) => {
      console.log(data);
      const { type, response } = JSON.parse(data);
      if (type !== "response.created") next(response?.id);
    };`);

Deno.test("a run on a Responses WebSocket plays back event for event, a dropped socket included", async () => {
  await using at = await socketProject();
  const command = talker(["One", "Two", "Drop"]);
  const first = await at.record(command);
  const again = await at.record(command, { playback: first });
  assert.match(first.output, /One é[^]*Two é/);
  assert.deepEqual([again.exitCode, again.output, at.heard.length], [0, first.output, 3]);
  const stepsOf = ({ steps }) => steps.map(({ text, thread, error }) => [text, thread, error]);
  assert.deepEqual(stepsOf(again), stepsOf(first));
  assert.ok(again.steps.every(({ call }) => !call || call.played));
});

Deno.test("a turn that was never recorded gets an error event, and fails the playback", async () => {
  await using at = await socketProject();
  const first = await at.record(talker(["One", "Two"]));
  const { exitCode, output } = await at.record(talker(["One", "Other"]), { playback: first });
  assert.deepEqual([exitCode, at.heard.length], [1, 2]);
  assert.match(output, /"type":"error","status":400.*is not in run.*Two.*Other/);
});

Deno.test("a fork of a WebSocket, and playback of one of another API, are refused before the agent starts", async () => {
  await using at = await socketProject();
  const run = await at.record(talker(["One"]));
  await assert.rejects(
    at.record(talker(["One"]), { fork: { run, step: 1 } }),
    /cannot be forked.*--max-calls/,
  );
  const other = talker(["One"], "/realtime");
  await assert.rejects(
    at.record(other, { playback: await at.record(other) }),
    /other than OpenAI's Responses/,
  );
});

testNeeding("python", "OpenAI's Python client plays back over its WebSocket with no key", async () => {
  await using at = await project();
  const command = [python, pythonClients, "openai_websocket"];
  await using provider = await scriptedProvider();
  const first = await at.record(command, { env: { ...cleanEnv, ...providerEnv(provider) } });
  const again = await at.record(command, { playback: first });
  assert.ok(first.output.includes(ANSWER));
  assert.deepEqual([again.exitCode, again.output, at.model.seen], [0, first.output, []]);
});
