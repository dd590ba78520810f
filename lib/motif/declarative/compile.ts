import type { Motif, Past, PastCall, Tracker } from "../../model/motif.ts";
import { callText, stepExcerpt } from "../../model/steps.ts";
import { excerpt } from "../../model/text.ts";
import type { Step, ToolCall } from "../../model/trajectory.ts";
import { contextOf } from "../context/context.ts";
import { abruptEnding } from "../context/ending.ts";
import { contrastHits } from "../contrast/compile.ts";
import { type CompiledPattern, compilePattern, testedIn, type TestedStep } from "./pattern.ts";
import type { DeclarativeMotif, Ending, StepPattern } from "./types.ts";
import { compileWhen } from "./when.ts";

/** No reply makes more calls at once, so a call that is being answered lies within this many of the last. */
const PARALLEL_CALL_LIMIT = 256;

type Condition = (tested: TestedStep, past: Past) => boolean;

function matchesIn(step: Step, answered: ToolCall | undefined, pattern: CompiledPattern): TestedStep[] {
  return testedIn(step, answered, pattern).filter(pattern.matches);
}

function counter(pattern: CompiledPattern): Tracker<{ matches: number }> {
  return {
    start: () => ({ matches: 0 }),
    add: (state, step, call) => void (state.matches += matchesIn(step, call, pattern).length),
  };
}

/** Counts how many of the patterns have been met, in order. */
function progress(patterns: CompiledPattern[]): Tracker<{ met: number }> {
  return {
    start: () => ({ met: 0 }),
    add(state, step, call) {
      if (state.met === patterns.length) return;
      for (const tested of testedIn(step, call, patterns[state.met])) {
        if (patterns[state.met]?.matches(tested)) state.met++;
      }
    },
  };
}

function callsJustBefore({ step, call, result }: TestedStep, past: Past, amount: number): PastCall[] {
  const recent = past.calls().slice(-amount - PARALLEL_CALL_LIMIT);
  const earlier = result && call ? recent.slice(0, Math.max(0, recent.lastIndexOf(call as PastCall))) : [
    ...recent,
    ...step.toolCalls.slice(0, call ? step.toolCalls.indexOf(call) : 0).map((own) => ({ ...own, step })),
  ];
  return earlier.slice(-amount);
}

function conditionsOf(motif: DeclarativeMotif, match: CompiledPattern): Condition[] {
  const { after = [], directlyAfter = [], without, when, atLeast = 1 } = motif;
  const conditions: Condition[] = [];
  if (after.length) {
    const order = progress(after.map(compilePattern));
    conditions.push((_, past) => past.track(order).met === after.length);
  }
  if (directlyAfter.length) {
    const patterns = directlyAfter.map(compilePattern);
    conditions.push((tested, past) => {
      const calls = callsJustBefore(tested, past, patterns.length);
      return patterns.every(({ matches, needsResult }, place) => {
        const call = calls.length === patterns.length ? calls[place] : undefined;
        const step = needsResult ? call?.result : call?.step;
        return step !== undefined && matches({ step, call, result: call?.result });
      });
    });
  }
  if (without) {
    const seen = progress([compilePattern(without)]);
    conditions.push((_, past) => past.track(seen).met === 0);
  }
  if (when) {
    const holds = compileWhen(when);
    conditions.push(({ call }, past) => call !== undefined && holds(call, contextOf(past)));
  }
  if (atLeast > 1) {
    const earlier = counter(match);
    conditions.push(({ step, call }, past) =>
      past.track(earlier).matches + matchesIn(step, call, match).length >= atLeast
    );
  }
  return conditions;
}

function evidenceOf({ step, call, result }: TestedStep): string {
  if (!call) return stepExcerpt(step) || "matched";
  return result ? `${excerpt(callText(call))} gave: ${stepExcerpt(result)}` : excerpt(callText(call), 300);
}

type AtEnd = NonNullable<Motif["end"]>;

function neverHits(never: StepPattern, after: StepPattern[] = []): AtEnd {
  const order = progress([...after, never].map(compilePattern));
  return (past) => {
    const last = past.last("assistant");
    const isLacking = last && past.track(order).met === after.length;
    return isLacking ? [{ step: last.index, note: stepExcerpt(last) }] : [];
  };
}

function endingHits(wanted: Ending): AtEnd {
  return ({ run, steps }) => {
    const found = steps[0] === run.steps[0] ? abruptEnding(run.steps, run.metadata) : undefined;
    return found?.ending === wanted ? [found] : [];
  };
}

function endOf({ never, after, unlike, ending }: DeclarativeMotif): AtEnd | undefined {
  const parts = [
    never && neverHits(never, after),
    unlike && ((past: Past) => contrastHits(unlike, past)),
    ending && endingHits(ending),
  ].filter((part) => part !== undefined);
  return parts.length ? (past) => parts.flatMap((part) => part(past)) : undefined;
}

/** The motif that a checked declaration describes, leaving aside its `question`. */
export function compileMotif(motif: DeclarativeMotif): Motif {
  const { name, description, severity, advice } = motif;
  const match = compilePattern(motif.match ?? { role: "assistant" });
  const conditions = conditionsOf(motif, match);
  const expected = motif.expect && compilePattern(motif.expect);
  return {
    name,
    description,
    severity,
    advice,
    end: endOf(motif),
    detect(step, past) {
      if (!motif.match && !motif.question) return false;
      const found = matchesIn(step, past.callOf(step), match)
        .find((tested) => conditions.every((holds) => holds(tested, past)));
      return found !== undefined && evidenceOf(found);
    },
    expect: expected && ((step, past) => matchesIn(step, past.callOf(step), expected).length > 0),
  };
}
