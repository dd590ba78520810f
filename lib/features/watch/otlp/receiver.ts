import { spansIn } from "../../../load/formats/otel/raw_spans.ts";
import { kindOf, spanOf } from "../../../load/formats/otel/span.ts";
import type { JsonObject } from "../../../model/json.ts";
import type { Outcome } from "../../../model/trajectory.ts";
import { ensureFolder } from "../../../store/project.ts";
import { appendTo } from "../../../store/run_file/compress.ts";
import { newHeader, plainPath } from "../../../store/run_file/writer.ts";
import type { CallRecorder } from "../../record/exchange.ts";
import { type Endpoint, Refused } from "../../record/proxy/endpoint.ts";
import type { RunKeeper } from "../../record/run_keeper.ts";
import { DEFAULT_IDLE_MS, type RunsPlan, startIdleSweep } from "../../record/runs.ts";
import type { Receiver } from "../../record/start_capture.ts";
import { partsByTrace, type Signal, SPANS } from "./by_trace.ts";
import { otlpEndpoints } from "./endpoints.ts";
import { redactOtlp } from "./redact.ts";

/** Past this many, the idlest trace is closed early. Its later spans still join it. */
const MAX_OPEN_TRACES = 50_000;
/** With this many runs waiting to be closed, senders are asked to wait. */
const MAX_BACKLOG = 50_000;
const NOTE_EVERY_MS = 60_000;
/** How many batches of spans that belong to no agent are held, and for how long, in case one joins their trace. */
const [MOST_HELD, HELD_MS] = [50_000, 24 * 3_600_000];
const NO_AGENT = "Some traces have no model call, tool or agent in a convention that Hindcast knows. " +
  "They are not runs, and are dropped after a day at most.";

function showsAgent(resourceSpans: JsonObject[]): boolean {
  const spans = spansIn({ resourceSpans });
  return spans.some(({ attributes }) => kindOf(attributes) !== "noise") ||
    spans.some((span) => spanOf(span, []).kind !== "noise");
}

interface OpenTrace {
  lastUsed: number;
  hasRoot?: boolean;
  hasOutcome?: boolean;
}

/**
 * Stores each trace of an agent as a run file. A service's other traces, such as those of health checks, are only
 * held. Either way, spans are on the disk before the request is answered.
 */
export class TraceReceiver implements Receiver {
  readonly endpoints: Record<string, Endpoint>;
  /** The idlest first. */
  #open = new Map<string, OpenTrace>();
  #stopSweeping: () => void;
  #lastNote = 0;
  #hasToldOfOthers = false;

  constructor(
    private readonly plan: RunsPlan,
    private readonly keeper: RunKeeper,
    private readonly recorder: CallRecorder,
  ) {
    const { idleMs = DEFAULT_IDLE_MS } = plan;
    this.#stopSweeping = startIdleSweep(idleMs, () => this.#closeIdle(Date.now() - idleMs));
    this.endpoints = otlpEndpoints((request, signal) => this.#store(request, signal), (message) => {
      if (Date.now() - this.#lastNote < NOTE_EVERY_MS) return;
      this.#lastNote = Date.now();
      plan.onNote(message);
    });
  }

  end(id: string, outcome: Outcome): boolean {
    const trace = this.#open.get(id);
    if (!trace || !this.keeper.fileOf(id)) return false;
    this.keeper.appendOutcome(id, outcome);
    this.#touch(id, { ...trace, hasOutcome: true });
    return true;
  }

  /** Its exporter may still be sending again what got no answer. */
  adopt(id: string): boolean {
    if (id.length === 32) this.#touch(id, {});
    return id.length === 32;
  }

  stop(): void {
    this.#stopSweeping();
    this.#closeIdle(Infinity);
  }

  #store(request: JsonObject, signal: Signal): number {
    const { keeper, plan: { store, details } } = this;
    if (keeper.backlog > MAX_BACKLOG) {
      throw new Refused(503, "Runs are arriving faster than they can be closed.");
    }
    const { holding } = keeper.index;
    const redactor = this.recorder.refresh();
    const { parts, rejected } = partsByTrace(request, signal, (part) => redactOtlp(part, redactor));
    if (parts.size > 0) ensureFolder(store, "runs");
    const facts = {
      taskId: details.taskId && redactor.text(details.taskId),
      metadata: this.recorder.redactMetadata(details.metadata),
    };
    for (const [id, { resources, hasRoot }] of parts) {
      const file = keeper.fileOf(id);
      const trace = { ...this.#open.get(id) };
      const record = JSON.stringify({ type: "otlp", [signal.resources]: resources });
      if (file) appendTo(file, `${record}\n`);
      else if (signal === SPANS && !showsAgent(resources)) {
        this.#hold(id, record, hasRoot);
        continue;
      } else {
        const held = holding.get(id);
        appendTo(
          plainPath(store, id),
          [JSON.stringify(newHeader(id, facts)), ...held, record, ""].join("\n"),
        );
        if (held.length > 0) holding.delete(id);
        trace.hasRoot = held.some((line) => spansIn(JSON.parse(line)).some(({ parentId }) => !parentId));
      }
      if (trace.lastUsed === undefined) {
        keeper.takeWaiting(id, (outcome) => {
          keeper.appendOutcome(id, outcome);
          trace.hasOutcome = true;
        });
      }
      this.#touch(id, { ...trace, hasRoot: trace.hasRoot || hasRoot });
    }
    this.#closeIdle(0);
    holding.trim(MOST_HELD, Date.now() - HELD_MS);
    return rejected;
  }

  #hold(id: string, record: string, hasRoot: boolean): void {
    this.keeper.index.holding.add(id, record);
    if (hasRoot && !this.#hasToldOfOthers) this.plan.onNote(NO_AGENT);
    this.#hasToldOfOthers ||= hasRoot;
  }

  /** An outcome usually overtakes the exporter's last batch, so it ends a trace only once the root span is in. */
  #touch(id: string, trace: Partial<OpenTrace>): void {
    this.#open.delete(id);
    if (trace.hasRoot && trace.hasOutcome) return this.keeper.close(id);
    this.#open.set(id, { ...trace, lastUsed: Date.now() });
    this.keeper.keepOpen(id);
  }

  #closeIdle(before: number): void {
    for (const [id, { lastUsed }] of this.#open) {
      if (lastUsed >= before && this.#open.size <= MAX_OPEN_TRACES) return;
      this.#open.delete(id);
      this.keeper.close(id);
    }
  }
}
