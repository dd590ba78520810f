import type { JsonObject } from "../../../model/json.ts";
import type { Outcome } from "../../../model/trajectory.ts";
import { ensureFolder } from "../../../store/project.ts";
import { appendTo } from "../../../store/run_file/compress.ts";
import { newHeader, plainPath } from "../../../store/run_file/writer.ts";
import type { CallRecorder } from "../../record/exchange.ts";
import { type Endpoint, Refused } from "../../record/proxy/endpoint.ts";
import type { RunKeeper } from "../../record/run_keeper.ts";
import { DEFAULT_IDLE_MS, everyPartOf, type RunsPlan } from "../../record/runs.ts";
import type { Receiver } from "../../record/start_capture.ts";
import { partsByTrace, type Signal } from "./by_trace.ts";
import { otlpEndpoints } from "./endpoints.ts";
import { redactOtlp } from "./redact.ts";

/** Past this many, the idlest trace is closed early. Its later spans still join it. */
const MAX_OPEN_TRACES = 50_000;
/** With this many runs waiting to be closed, senders are asked to wait. */
const MAX_BACKLOG = 50_000;
const NOTE_EVERY_MS = 60_000;

interface OpenTrace {
  lastUsed: number;
  hasRoot?: boolean;
  hasOutcome?: boolean;
}

/** Stores each trace as a run file. Spans are in their files before the request is answered. */
export class TraceReceiver implements Receiver {
  readonly endpoints: Record<string, Endpoint>;
  /** The idlest first. */
  #open = new Map<string, OpenTrace>();
  #stopSweeping: () => void;
  #lastNote = 0;

  constructor(
    private readonly plan: RunsPlan,
    private readonly keeper: RunKeeper,
    private readonly recorder: CallRecorder,
  ) {
    const { idleMs = DEFAULT_IDLE_MS } = plan;
    this.#stopSweeping = everyPartOf(idleMs, () => this.#closeIdle(Date.now() - idleMs));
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
      const header = file ? "" : `${JSON.stringify(newHeader(id, facts))}\n`;
      const record = JSON.stringify({ type: "otlp", [signal.resources]: resources });
      appendTo(file ?? plainPath(store, id), `${header}${record}\n`);
      if (trace.lastUsed === undefined) {
        keeper.takeWaiting(id, (outcome) => {
          keeper.appendOutcome(id, outcome);
          trace.hasOutcome = true;
        });
      }
      this.#touch(id, { ...trace, hasRoot: trace.hasRoot || hasRoot });
    }
    this.#closeIdle(0);
    return rejected;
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
