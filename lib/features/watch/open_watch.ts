// Puts a watch together: a proxy with OTLP beside it, log folders, and what scans, alerts and prunes.

import { RunReader } from "../../catalog/jobs/reader.ts";
import { messageOf } from "../../model/error.ts";
import { count } from "../../model/text.ts";
import { createRedactor, redactValue } from "../../redact/redact.ts";
import { cleanText } from "../../render/clean.ts";
import { configOf } from "../../store/config.ts";
import { optionsFor } from "../common/options.ts";
import { limitsOf } from "../prune/limits.ts";
import { removeRuns } from "../prune/remove_runs.ts";
import { describePruning } from "../prune/view.ts";
import { openProxy } from "../record/open_proxy.ts";
import { captureOptions } from "../record/options.ts";
import type { RunKeeper } from "../record/run_keeper.ts";
import { DEFAULT_IDLE_MS } from "../record/runs.ts";
import type { CapturePlan } from "../record/start_capture.ts";
import { AlertLog } from "./alert_log.ts";
import { applyBaseline } from "./baseline.ts";
import { repeatedly } from "./repeatedly.ts";
import { LogFollower } from "./log_follower.ts";
import { Monitors } from "./monitors.ts";
import { Observer } from "./observer.ts";
import type { WatchOptions } from "./options.ts";
import { TraceReceiver } from "./otlp/receiver.ts";
import type { Alert, Watcher } from "./types.ts";
import { WatchedMotifs } from "./watched_motifs.ts";
import { Webhook } from "./webhook.ts";

const LOOK_EVERY_MS = 1000;
const SAVE_EVERY_MS = 1000;
const PRUNE_EVERY_MS = 60_000;

/** Alerts and notes can quote metadata and runs, so they lose the secrets that are known at that moment. */
function notifierOf(plan: CapturePlan, options: WatchOptions, log: AlertLog, stack: AsyncDisposableStack) {
  const redactor = () => createRedactor(plan.secrets());
  const onNote = (message: string) => plan.onNote(cleanText(message, { redact: redactor() }));
  const webhook = options.webhook ? stack.use(new Webhook(options.webhook, onNote)) : undefined;
  const { onAlert: tell = ({ text }) => onNote(text) } = options;
  const onError = (error: unknown) => onNote(messageOf(error));
  const onAlert = (found: Alert) => {
    const redact = redactor();
    const alert = { ...redactValue(found, redact), text: cleanText(found.text, { redact }) };
    const onDone = log.add(alert, webhook !== undefined);
    webhook?.send(alert, onDone);
    Promise.try(tell, alert).catch(onError);
  };
  const sendUnsent = () => log.unsent().forEach((unsent) => webhook?.send(...unsent));
  return { onNote, onAlert, onError, sendUnsent };
}

async function startWatching(
  sources: string[],
  options: WatchOptions,
  [plan, keeper, stack]: [CapturePlan, RunKeeper, AsyncDisposableStack],
): Promise<{ observer: Observer; begin(): void }> {
  const { idleMs = DEFAULT_IDLE_MS } = plan;
  const limits = await limitsOf(options);
  const notifier = notifierOf(plan, options, new AlertLog(keeper.index), stack);
  const { onNote, onError } = notifier;
  const motifs = stack.use(await WatchedMotifs.open(options, onNote));
  const monitors = new Monitors(keeper.index, options.reset);
  await applyBaseline(monitors, motifs, options, onNote);
  const observer = new Observer(motifs, monitors, keeper.index.shelf("seen"), notifier, options);
  const reader = new RunReader({ prices: (await configOf(options)).prices }, () => ({ secrets: [] }));
  const logs = new LogFollower({ sources, cwd: options.cwd, idleMs, onNote }, keeper, reader, observer);
  await logs.check();
  keeper.listener = {
    onWaiting: (name) => logs.onWaiting(name),
    async onOver(id) {
      const main = keeper.fileOf(id);
      try {
        for await (const run of main ? reader.readFiles({ main, parts: [] }) : []) {
          // Its file is about to be renamed, and its id opens it.
          await observer.observe({ ...run, source: undefined });
        }
      } catch (error) {
        onNote(`Run ${id} is stored, but was not scanned: ${messageOf(error)}`);
      }
    },
  };
  const background = stack.use(new AsyncDisposableStack());

  function begin(): void {
    notifier.sendUnsent();
    background.defer(() => monitors.save());
    background.defer(() => {
      if (keeper.backlog > 0) onNote(`Stored ${count(keeper.backlog, "run")} for the next start to scan.`);
    });
    background.use(repeatedly(SAVE_EVERY_MS, () => monitors.save(), onError));
    if (sources.length > 0) {
      background.use(repeatedly(Math.min(LOOK_EVERY_MS, idleMs), (stopped) => logs.look(stopped), onError));
    }
    if (!limits) return;
    const prune = async () => {
      const pruned = await removeRuns(plan.store, limits, false);
      if (pruned.removed.length > 0) onNote(describePruning(pruned));
      for (const { source, reason } of pruned.skipped.slice(0, 1)) {
        onNote(`Could not delete ${source}: ${reason}`);
      }
    };
    background.use(repeatedly(Math.min(PRUNE_EVERY_MS, idleMs, limits.age), prune, onError));
  }
  return { observer, begin };
}

export async function openWatch(sources: string[], options: WatchOptions): Promise<Watcher> {
  let watching!: Awaited<ReturnType<typeof startWatching>>;
  const proxy = await openProxy(
    { split: "thread", ...optionsFor(captureOptions, options) },
    async (...parts) => {
      const [plan, keeper] = parts;
      watching = await startWatching(sources, options, parts);
      return (recorder) => new TraceReceiver(plan, keeper, recorder);
    },
  );
  // Nothing is deleted or told of before the port is known to be free.
  watching.begin();
  const env = { ...proxy.env, OTEL_EXPORTER_OTLP_ENDPOINT: proxy.url };
  return { ...proxy, env, status: () => watching.observer.status };
}
