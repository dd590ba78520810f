import { type Command, Option } from "commander";
import type { CaptureOptions, RecordedRun } from "../../features/record/record.ts";
import { describeRuns } from "../../features/record/summary.ts";
import { type SimpleEdits, simpleFix } from "../../fix/simple_fix.ts";
import { withSimpleRewrites } from "./fixes.ts";
import { repeated, wholeNumber } from "./options.ts";
import { printNote } from "./output.ts";

export interface CaptureFlags
  extends Pick<CaptureOptions, "task" | "split" | "port" | "host" | "token">, Omit<SimpleEdits, "hint"> {
  hint?: string[];
  fix?: string[];
  env?: string[];
  intercept?: boolean;
  interceptHost?: string[];
}

/** The flags that `run` and `proxy` share. */
export function withCaptureFlags(command: Command, port = 0): Command {
  command
    .option("--env <name>", "a variable that holds a custom endpoint; repeatable", repeated)
    .option("--intercept", "also capture URLs fixed in code, through HTTPS_PROXY and a temporary CA")
    .option("--intercept-host <host>", "intercept, and open this host too; repeatable", repeated)
    .option("--task <id>", "the task id, which joins runs across sets")
    .addOption(
      new Option("--split <by>", "one run for each trace or conversation").choices(["trace", "thread"]),
    )
    .option("--port <n>", "the proxy's port; 0 takes any free one", wholeNumber, port)
    .option("--host <address>", "listen beyond loopback, such as on 0.0.0.0; every URL then carries a token")
    .addOption(new Option("--token <token>", "the token; random if not given").env("HINDCAST_PROXY_TOKEN"))
    .optionsGroup("Changing calls:")
    .option("--hint <hint>", "inject a hint, by its name in .hindcast/hints/ or path; repeatable", repeated)
    .option("--fix <fix>", "apply a fix, by its name in .hindcast/fixes/ or path; repeatable", repeated);
  return withSimpleRewrites(command).optionsGroup("Options:");
}

/** The agent shares this stream, so each line says who is speaking. A closed stream must not end its run. */
export function note(message: string): Promise<void> {
  return printNote(`hindcast: ${message}`).catch(() => {});
}

export function captureOptions({ hint: hints, fix = [], ...flags }: CaptureFlags): CaptureOptions {
  const { env, intercept, interceptHost, task, split, port, host, token } = flags;
  return {
    endpoints: env,
    intercept: interceptHost ?? intercept,
    task,
    split,
    port,
    host,
    token: token || undefined,
    hints,
    fixes: [...fix, simpleFix(flags) ?? []].flat(),
  };
}

export async function noteRuns(runs: RecordedRun[]): Promise<void> {
  if (runs.length === 0) return;
  const next = runs.length === 1 ? `inspect ${runs[0].id}` : "ls";
  await note(
    runs.some(({ path }) => path) ? `${describeRuns(runs)} Next: hindcast ${next}` : describeRuns(runs),
  );
}

/** Notes from a running proxy, printed in order. `printed` resolves when all so far are out. */
export function noteQueue(): { onNote(message: string): void; printed(): Promise<void> } {
  let queue = Promise.resolve();
  return { onNote: (message) => void (queue = queue.then(() => note(message))), printed: () => queue };
}
