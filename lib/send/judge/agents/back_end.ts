import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HindcastError } from "../../../model/error.ts";
import { excerpt, spelledOut } from "../../../model/text.ts";
import type { Redactor } from "../../../redact/redact.ts";
import { SendingStopped } from "../../sender.ts";
import { type CallerSettings, type JudgeReply, Outage } from "../caller.ts";
import { LlmBackEnd, type Message } from "../llm.ts";
import type { CodingAgentName } from "../names.ts";
import { claudeCode } from "./claude_code.ts";
import { codex } from "./codex.ts";
import { geminiCli } from "./gemini_cli.ts";
import type { HeadlessAgent, Printed } from "./headless.ts";
import { runProgram } from "./program.ts";

const AGENTS: Record<CodingAgentName, HeadlessAgent> = {
  "claude-code": claudeCode,
  codex,
  "gemini-cli": geminiCli,
};
/** After this many failures in a row the agent is signed out, or its plan is used up. */
const MOST_FAILURES = 3;

interface AgentSettings {
  agent: CodingAgentName;
  model?: string;
  redact: Redactor;
  signal?: AbortSignal;
  callTimeout?: number;
}

/** One prompt. An agent would attach the file that `@path` names, or the skill of `$name`, so JSON escapes hide both. */
function promptOf([data, ...correction]: Message[]): string {
  const later = correction.map(({ role, content }) =>
    role === "assistant" ? `You answered: ${content}` : content
  );
  return [data.content, ...later].join("\n\n").replace(/@|\$(?=[a-z])/g, spelledOut);
}

/** A judge's back end that starts the user's coding agent for each call, in an empty folder. */
export class AgentBackEnd extends LlmBackEnd {
  #queries = new Map<string, Promise<Printed>>();
  #hasAnswered = false;
  #failures = 0;
  #lastError = "";

  constructor(private readonly own: AgentSettings, settings: Omit<CallerSettings, "target">) {
    const { agent, model = "" } = own;
    if (!/^(?:\w[\w./:@[\]-]*)?$/.test(model)) throw new HindcastError(`"${model}" is no model's name.`);
    super({ ...settings, target: { url: new URL(`agent:${agent}`), model, dialect: agent } });
  }

  protected override complete(messages: Message[]): Promise<JudgeReply> {
    return this.settings.sender.asCall(async () => {
      if (this.#failures >= MOST_FAILURES) throw new Outage(this.#lastError);
      const printed = await this.#run(messages);
      if (this.own.signal?.aborted) throw new SendingStopped("aborted", 0);
      const { text, usage = {}, error } = AGENTS[this.own.agent].read(printed);
      if (printed.success && text !== undefined && error === undefined) {
        [this.#hasAnswered, this.#failures] = [true, 0];
        return { text, usage };
      }
      const said = error ?? (printed.stderr.trim().split("\n").slice(-3).join(" ") || printed.stdout);
      this.#lastError = `${this.own.agent} gave no answer: ${excerpt(this.own.redact(said), 300)}`;
      this.#failures++;
      if (this.#hasAnswered || /too long|context|too large/i.test(said)) return { error: this.#lastError };
      throw new HindcastError(`${this.#lastError} Check that it is up to date, and signed in.`);
    }, () => Promise.resolve({ model: this.own.agent }));
  }

  async #run([system, ...messages]: Message[]): Promise<Printed> {
    const { model, signal, callTimeout: seconds } = this.own;
    const { program, prepare } = AGENTS[this.own.agent];
    const scratch = mkdtempSync(join(tmpdir(), "hindcast-judge-"));
    try {
      const cwd = join(scratch, "hindcast-judge");
      mkdirSync(cwd);
      const { args, env } = await prepare({
        system: system.content,
        write(name, text) {
          writeFileSync(join(scratch, name), text);
          return join(scratch, name);
        },
        query: (args) => {
          if (!this.#queries.has(`${args}`)) this.#queries.set(`${args}`, runProgram(program, args, { cwd }));
          return this.#queries.get(`${args}`)!;
        },
      });
      const chosen = model ? ["--model", model] : [];
      const input = promptOf(messages);
      return await runProgram(program, [...args, ...chosen], { cwd, env, signal, seconds, input });
    } finally {
      rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}
