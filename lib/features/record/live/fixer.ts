// Applies fixes to the calls of one run, so that each thread's requests stay consistent with each other.

import type { FixRunner } from "../../../fix/fix_runner.ts";
import { rewritten } from "../../../fix/apply_fix.ts";
import { splitModel } from "../../../send/providers.ts";
import { withModel, withoutSignedReasoning } from "../../../wire/edit.ts";
import { checksSignedPrefix } from "../../../wire/models.ts";
import { type EditableRequest, modelOf } from "../../../wire/request.ts";
import type { Edit } from "../proxy/proxied_request.ts";
import { endOf } from "./marks.ts";
import { type PlacedHint, stillPlaced, withPlacedHints } from "./placed_hints.ts";
import { type LiveCall, LiveRun } from "./live_run.ts";

const THINKING_LEFT_OUT =
  "Earlier thinking is left out of the live calls, since a fix changes what it was signed over.";

/** What a thread's earlier calls mean for its next one. */
interface Carried {
  hints: PlacedHint[];
  /** The fixes that rewrote its last request. */
  rewriters: string;
  /** How many entries were written under other fixes, so that their signed thinking no longer holds. */
  stale: number;
}

/** The text of each hint, by its name. */
type HintTexts = Record<string, string>;

/** What was applied to a recorded call. */
export type Applied = Partial<Pick<Edit, "fixes" | "hints">>;

export interface FixerOptions {
  fixes: FixRunner[];
  /** The task that the agent was given, for hints that know tasks by their ids. */
  taskId?: string;
  /** Treats live calls as rewritten, so that a control loses the same thinking as the fix that it is tried against. */
  asIfRewritten?: boolean;
  onFault(fix: string, error: unknown): void;
  onNote(message: string): void;
}

export class Fixer {
  readonly liveRun: LiveRun = new LiveRun();
  #carried = new Map<number | undefined, Carried>();
  #options: FixerOptions;

  constructor(options: FixerOptions) {
    this.#options = options;
    if (options.taskId !== undefined) this.liveRun.run.taskId = options.taskId;
  }

  /** A live call, after the fixes that apply to it. One that fails is left out. */
  async edit(request: EditableRequest, turn: LiveCall): Promise<Edit | undefined> {
    const carried = this.#carriedInto(request, turn);
    const { fixes, edited, rewriters } = await this.#rewrite(request, await this.#holding(turn));
    const unsigned = this.#withoutStaleThinking(edited, fixes, carried);
    const hinted = addHints(request, unsigned, carried, dueHints(fixes, carried));
    const { name, model } = fixes.findLast(({ info }) => info.model)?.info ?? {};
    const final = model ? withModel(hinted.request, splitModel(model).model) : hinted.request;
    const changers = [...rewriters, ...hinted.fixes, ...name ? [name] : []];
    return editOf(request, final, { fixes: changers, hints: hinted.hints });
  }

  /** A call that is played back gets the hints that it had, which then stay in its thread as any others do. */
  repeat(request: EditableRequest, turn: LiveCall, { fixes = [], hints = {} }: Applied): Edit | undefined {
    const carried = this.#carriedInto(request, turn);
    const hinted = addHints(request, request, carried, hints);
    carried.rewriters = String(fixes.filter((name) => !hinted.fixes.includes(name)));
    return editOf(request, hinted.request, hinted);
  }

  #carriedInto(request: EditableRequest, { place: { thread } }: LiveCall): Carried {
    const { parent } = this.liveRun.run.threads[thread];
    const { hints = [], rewriters = "", stale = 0 } = this.#carried.get(thread) ??
      this.#carried.get(parent) ??
      {};
    const carried = { hints: isStored(request) ? hints : stillPlaced(request, hints), rewriters, stale };
    this.#carried.set(thread, carried);
    return carried;
  }

  /** Thinking is signed over what came before it, and so holds only while the same fixes rewrite that. */
  #withoutStaleThinking(edited: EditableRequest, fixes: FixRunner[], carried: Carried): EditableRequest {
    const { asIfRewritten, onNote } = this.#options;
    const rewriters = String(fixes.filter(({ info }) => info.rewrites).map(({ info }) => info.name)) ||
      (asIfRewritten ? "control" : "");
    const isChange = rewriters !== carried.rewriters;
    if (isChange) Object.assign(carried, { rewriters, stale: endOf(edited).position });
    const isChecked = checksSignedPrefix(
      fixes.findLast(({ info }) => info.model)?.info.model ?? modelOf(edited),
    );
    const unsigned = carried.stale > 0 && isChecked ? withoutSignedReasoning(edited, carried.stale) : edited;
    if (isChange && unsigned.text !== edited.text) onNote(THINKING_LEFT_OUT);
    return unsigned;
  }

  async #holding({ place }: LiveCall): Promise<FixRunner[]> {
    const { fixes, onFault } = this.#options;
    const holds = await Promise.all(
      fixes.map((fix) => fix.holds(this.liveRun.run, place).catch((error) => onFault(fix.info.name, error))),
    );
    return fixes.filter((_, index) => holds[index]);
  }

  /** Gives the fixes that did not fail, and the names of those that changed something. */
  async #rewrite(request: EditableRequest, holding: FixRunner[]) {
    const result = { edited: request, fixes: [] as FixRunner[], rewriters: [] as string[] };
    for (const fix of holding) {
      try {
        const edited = fix.info.rewrites ? await rewritten(result.edited, fix) : result.edited;
        if (edited.text !== result.edited.text) result.rewriters.push(fix.info.name);
        result.edited = edited;
        result.fixes.push(fix);
      } catch (error) {
        this.#options.onFault(fix.info.name, error);
      }
    }
    return result;
  }
}

/** Whether the provider holds the conversation so far, and with it the earlier hints. */
function isStored({ dialect, body }: EditableRequest): boolean {
  const { previous, conversation } = dialect.stored?.(body) ?? {};
  return Boolean(previous ?? conversation);
}

/** The hints to add now. One with no trigger is added once, and stays in the thread. */
function dueHints(fixes: FixRunner[], { hints }: Carried): HintTexts {
  return Object.fromEntries(
    fixes.flatMap(({ info: { name, hint, conditional } }) =>
      hint && (conditional || !hints.some((placed) => placed.name === name)) ? [[name, hint]] : []
    ),
  );
}

/** Adds the hints that are due to those carried, and puts them in `edited`, a rewritten `request`. */
function addHints(request: EditableRequest, edited: EditableRequest, carried: Carried, due: HintTexts) {
  const end = endOf(request);
  const present = isStored(request) ? [] : carried.hints;
  // A retry has its hints already.
  const fresh = Object.entries(due)
    .filter(([name]) => !present.some((placed) => placed.name === name && placed.position === end.position))
    .map(([name, text]) => ({ ...end, name, text }));
  carried.hints = [...carried.hints, ...fresh];
  const placed = [...present, ...fresh];
  const shift = endOf(edited).position - end.position;
  const atEnd = placed.filter(({ position }) => position === end.position);
  return {
    request: withPlacedHints(edited, placed, shift),
    fixes: placed.map(({ name }) => name),
    hints: atEnd.length > 0 ? Object.fromEntries(atEnd.map(({ name, text }) => [name, text])) : undefined,
  };
}

function editOf(request: EditableRequest, edited: EditableRequest, applied: Applied): Edit | undefined {
  if (edited.url === request.url && edited.text === request.text) return undefined;
  return { url: edited.url, body: edited.text, fixes: [...new Set(applied.fixes)], hints: applied.hints };
}
