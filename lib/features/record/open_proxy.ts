import { liveIfAsked, planCapture } from "./capture_plan.ts";
import type { CaptureOptions } from "./options.ts";
import { RunKeeper } from "./run_keeper.ts";
import type { RecordedRun } from "./runs.ts";
import { type CapturePlan, type LongLivedParts, startCapture } from "./start_capture.ts";

/** A proxy that records until it is closed. */
export interface RecordingProxy extends AsyncDisposable {
  /** Where it listens, with its token if it has one. */
  url: string;
  /** The variables that point an agent at it. */
  env: Record<string, string>;
  /** Where each base-URL variable leads. */
  upstreams: Record<string, string>;
  /** Stops it, and gives the runs that it saved. */
  close(): Promise<RecordedRun[]>;
}

/** Adds to a proxy before it listens. What it puts on `stack` is disposed of once the proxy's runs are closed. */
export type ProxyExtension = (
  plan: CapturePlan,
  keeper: RunKeeper,
  stack: AsyncDisposableStack,
) => Promise<LongLivedParts["receiver"]>;

/** Starts a proxy that stays up, from options that are checked. */
export async function openProxy(options: CaptureOptions, extend?: ProxyExtension): Promise<RecordingProxy> {
  const plan = { ...await planCapture(options), refusesPages: extend !== undefined };
  await using starting = new AsyncDisposableStack();
  const keeper = new RunKeeper(plan.store, true, plan.onNote);
  starting.use(keeper.index);
  const live = starting.use(await liveIfAsked(options, plan));
  const receiver = await extend?.(plan, keeper, starting);
  const { url, settings, finish } = await startCapture(live?.nextTry().plan ?? plan, { keeper, receiver });
  starting.defer(() => live?.idleEdits().forEach((note) => plan.onNote(note)));
  const started = starting.move();
  const upstreams = plan.routes.map((
    { variable, upstream },
  ) => [variable, upstream.origin + upstream.pathname]);
  let closing: Promise<RecordedRun[]> | undefined;
  const close = () => closing ??= finish().finally(() => started.disposeAsync());
  return {
    url,
    env: settings,
    upstreams: Object.fromEntries(upstreams),
    close,
    [Symbol.asyncDispose]: async () => void await close(),
  };
}
