import { HindcastError, messageOf } from "../model/error.ts";
import type { Format, Input } from "./format.ts";

/** Tried in order: a format that looks like a plainer one comes before it. */
const formats: [name: string, load: () => Promise<Format>][] = [
  ["claude-code", async () => (await import("./formats/claude_code/claude_code.ts")).claudeCode],
  ["inspect", async () => (await import("./formats/inspect/inspect.ts")).inspect],
  ["hindcast", async () => (await import("./formats/hindcast/format.ts")).hindcast],
  ["codex", async () => (await import("./formats/codex/codex.ts")).codex],
  ["gemini-cli", async () => (await import("./formats/gemini_cli.ts")).geminiCli],
  ["atif", async () => (await import("./formats/atif/atif.ts")).atif],
  ["tau-bench", async () => (await import("./formats/tau_bench.ts")).tauBench],
  ["swe-agent", async () => (await import("./formats/swe_agent.ts")).sweAgent],
  ["mini-swe-agent", async () => (await import("./formats/mini_swe_agent.ts")).miniSweAgent],
  ["openhands", async () => (await import("./formats/openhands/openhands.ts")).openHands],
  ["openinference", async () => (await import("./formats/otel/otel.ts")).openInference],
  ["otel-genai", async () => (await import("./formats/otel/otel.ts")).otelGenAi],
  ["otlp-proto", async () => (await import("./formats/otlp_protobuf.ts")).otlpProtobuf],
  ["langsmith", async () => (await import("./formats/langsmith.ts")).langSmith],
  ["langfuse", async () => (await import("./formats/langfuse.ts")).langfuse],
  ["agentzen", async () => (await import("./formats/agentzen.ts")).agentzen],
  ["tensile", async () => (await import("./formats/tensile.ts")).tensile],
  ["trajectory", async () => (await import("./formats/saved_run/saved_run.ts")).savedRun],
  ["claude-code-headless", async () => (await import("./formats/claude_code/headless.ts")).headless],
  ["codex", async () => (await import("./formats/codex/exec.ts")).codexExec],
  ["gemini-cli", async () => (await import("./formats/gemini_output.ts")).geminiOutput],
  ["qwen-code", async () => (await import("./formats/qwen_code.ts")).qwenCode],
  ["opencode", async () => (await import("./formats/opencode/opencode.ts")).openCode],
  ["copilot-cli", async () => (await import("./formats/copilot_cli.ts")).copilotCli],
  ["pi", async () => (await import("./formats/pi.ts")).pi],
  ["goose", async () => (await import("./formats/goose.ts")).goose],
  ["aider", async () => (await import("./formats/aider.ts")).aider],
  ["cline", async () => (await import("./formats/cline/session.ts")).clineSession],
  ["cline", async () => (await import("./formats/cline/task.ts")).clineTask],
  ["cursor", async () => (await import("./formats/cursor/chat_store.ts")).cursorChat],
  ["cursor", async () => (await import("./formats/cursor/editor.ts")).cursorEditor],
  ["cursor-transcript", async () => (await import("./formats/cursor/transcript.ts")).cursorTranscript],
  ["mlflow", async () => (await import("./formats/mlflow.ts")).mlflow],
  ["who-and-when", async () => (await import("./formats/who_and_when.ts")).whoAndWhen],
  ["agent-alibi", async () => (await import("./formats/alibi.ts")).alibi],
  ["anthropic-messages", async () => (await import("./formats/message_list.ts")).anthropicMessages],
  ["openai-messages", async () => (await import("./formats/message_list.ts")).openaiMessages],
];

export const formatNames: readonly string[] = [...new Set(formats.map(([name]) => name))];

/** A fault of the installation or its permissions. It stops the command, where a bad input would only be skipped. */
export class FormatNotLoaded extends HindcastError {
  constructor(name: string, cause: unknown) {
    super(`Hindcast's reader of ${name} logs did not load: ${messageOf(cause)}`, { cause });
  }
}

/** Tells the format of inputs. It loads a format only when those before it do not fit, which keeps start-up short. */
export class FormatFinder {
  readonly #loaded: Format[] = [];

  async of(input: Input): Promise<{ name: string; format: Format } | undefined> {
    for (const [place, [name, load]] of formats.entries()) {
      const format = this.#loaded[place] ??= await load().catch((error) => {
        throw new FormatNotLoaded(name, error);
      });
      if (format.detect(input)) return { name, format };
    }
  }
}
