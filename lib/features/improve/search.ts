// Propose, race, revise, confirm. Only a confirmation gives a verdict. It takes fresh samples, and the few that a
// search may make share one 5% chance of error, so nothing that the race did can raise that chance.

import { declarativeFixRunner } from "../../fix/declarative.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import type { DeclarativeFix } from "../../fix/types.ts";
import { count } from "../../model/text.ts";
import { Arm, graderOf } from "../replay/arm.ts";
import { Candidate } from "../replay/candidate.ts";
import { compare, type ComparisonPlan, DEFAULT_HEALTHY_SAMPLES } from "../replay/compare.ts";
import { HarmCheck } from "../replay/harm.ts";
import type { PreparedStep } from "../replay/request/prepare.ts";
import type { Site } from "../replay/request/replayable.ts";
import { prepareAll, testedStep } from "../replay/run_experiment.ts";
import type { Sampler } from "../replay/sampler.ts";
import type { Experiment, FixResult } from "../replay/types.ts";
import { Contest } from "../replay/verdict/contest.ts";
import { runHeat } from "./heat.ts";
import type { Attempt } from "./propose/judged.ts";
import type { Proposer } from "./propose/proposer.ts";
import type { Split } from "./split.ts";

/** Each confirmation's share of the chance of error. The first is the likeliest to be the last. */
const ERROR_SHARES = [0.7, 0.2, 0.1];
/** Racing may take this share of the cap, so that a winner can still be confirmed. */
const RACING_SHARE = 0.5;
const [CONFIRMED_OF_A_RACE, FAILING_SHOWN] = [2, 2];

export interface SearchPlan extends Omit<ComparisonPlan, "faulty" | "healthy">, Split {
  healthy: Site[][];
}

interface Entry {
  candidate: Candidate;
  steps: PreparedStep[];
}

type Confirmation = Entry & Pick<ComparisonPlan, "faulty" | "healthy">;

const isHarmful = (check?: HarmCheck) => ["shown", "suspected"].includes(check?.result().harm ?? "");

/** Whether a winner of the race now looks to have won by luck. To stop on that cannot raise the chance of error. */
function isFading({ pairs }: Candidate): boolean {
  const [control, own] = (["control", "candidate"] as const).map((arm) =>
    pairs.filter((pair) => pair[arm] === false).length
  );
  return own >= 4 && 3 * own >= 2 * control;
}

function racedResult({ candidate, steps }: Entry): FixResult {
  const { moreCalls: _more, history: _history, ...result } = candidate.result(steps);
  const good = `${result.grades.good} of its ${count(result.samples, "reply", "replies")}`;
  const fate = isHarmful(candidate.harm)
    ? "But it spoiled steps that were fine."
    : "It was not taken on to a confirmation.";
  const reason = `In the race, ${good} were good. ${fate}`;
  return { ...result, verdict: "inconclusive", scope: "these steps", reason, racedOnly: true };
}

export class FixSearch {
  #raced = new Map<FixRunner, Entry>();
  #confirmed = new Map<FixRunner, Confirmation>();
  #controls: { racing: Arm; confirming: Arm };
  #spentRacing = { calls: 0, cost: 0 };

  constructor(readonly proposer: Proposer, readonly plan: SearchPlan, readonly sampler: Sampler) {
    const arm = () => new Arm(sampler, graderOf(plan.detector));
    this.#controls = { racing: arm(), confirming: arm() };
  }

  /** Rejects when sending has to stop. */
  async run(): Promise<void> {
    const fallbacks: Candidate[] = [];
    while (this.#mayRace() && this.#mayConfirm()) {
      const proposals = await this.proposer.next();
      if (!proposals) break;
      const { leaders, isClear } = await this.#race(await this.entriesFor(proposals));
      if (!this.#controls.racing.graded.length && this.#controls.racing.result().failed) return;
      // One that tied with a winner which then failed is as promising as that was.
      const most = this.#confirmed.size + CONFIRMED_OF_A_RACE;
      while (isClear && leaders.length && this.#confirmed.size < most) {
        if (await this.#confirm(leaders.shift()!, isFading)) return;
      }
      fallbacks.push(...leaders.slice(0, 1));
    }
    // With nothing new to race, the rest of the cap goes to the best that is still open.
    const open = [...this.#confirmed.values()].map(({ candidate }) => candidate)
      .filter(({ contest }) => contest.standing === "open");
    const left = [...open, ...this.#mayConfirm() ? fallbacks : []];
    for (const best of left.sort((a, b) => b.arm.result().good.value - a.arm.result().good.value)) {
      if (await this.#confirm(best)) return;
    }
  }

  /** The edits that change a request at the steps that the proposer saw, ready to be raced there. */
  async entriesFor(
    proposals: DeclarativeFix[],
  ): Promise<{ runs: PreparedStep[][]; candidates: Candidate[] }> {
    const fixes = proposals.map(declarativeFixRunner);
    const { prepared: runs } = await prepareAll(this.plan.seen, fixes, this.sampler);
    const steps = runs.flat();
    const candidates = fixes.flatMap((fix) => {
      const candidate = new Candidate(fix, this.#controls.racing, new Contest(fixes.length, "never"));
      if (!steps.some((site) => candidate.appliesTo(site))) {
        return this.proposer.drop(
          fix.info.name,
          "it changes no request at a step with the mistake",
          fix.data,
        );
      }
      this.#raced.set(fix, { candidate, steps });
      return candidate;
    });
    return { runs, candidates };
  }

  /** The confirmed fixes first. The steps and the control are the confirmation's, if there was one. */
  result(): Pick<Experiment, "steps" | "control" | "fixes"> {
    const isConfirmed = this.#confirmed.size > 0;
    const control = isConfirmed ? this.#controls.confirming : this.#controls.racing;
    const confirmed = [...this.#confirmed.values()].map(({ candidate, steps }) => candidate.result(steps));
    const raced = [...this.#raced].filter(([fix]) => !this.#confirmed.has(fix));
    return {
      steps: (isConfirmed ? this.plan.confirming : this.plan.seen).flat().map((site) =>
        testedStep(site, control)
      ),
      control: control.result(),
      fixes: [...confirmed, ...raced.map(([, entry]) => racedResult(entry))],
    };
  }

  #mayConfirm(): boolean {
    return this.#confirmed.size < ERROR_SHARES.length;
  }

  #mayRace({ calls, cost } = this.#spentRacing): boolean {
    const { maxCalls, maxCost } = this.sampler.setting.sender.cap;
    if (calls <= RACING_SHARE * maxCalls && cost <= RACING_SHARE * maxCost) return true;
    this.sampler.setting.notes.add("The race ended at half of the cap. A higher cap would let it go on.");
    return false;
  }

  async #race({ runs, candidates }: { runs: PreparedStep[][]; candidates: Candidate[] }) {
    if (!candidates.length) return { leaders: [], isClear: false };
    const { cap } = this.sampler.setting.sender;
    const before = { calls: cap.calls - this.#spentRacing.calls, cost: cap.cost - this.#spentRacing.cost };
    const spent = () => ({ calls: cap.calls - before.calls, cost: cap.cost - before.cost });
    const heat = await runHeat(candidates, runs, this.plan.random, () => this.#mayRace(spent()));
    this.#spentRacing = spent();
    for (const { fix: { info, data }, arm } of candidates) {
      const failing = arm.graded.filter(({ grade }) => grade !== "good").map(({ reply }) => reply);
      const result = `${failing.length} of ${arm.graded.length} replies still failed.`;
      this.proposer.tried.push({
        name: info.name,
        fix: data,
        result,
        stillFailing: failing.slice(-FAILING_SHOWN),
      });
    }
    return heat;
  }

  /** Whether the fix was shown to work. A confirmation that was put aside goes on where it stood. */
  async #confirm(racer: Candidate, putsAside?: (candidate: Candidate) => boolean): Promise<boolean> {
    const confirmation = this.#confirmed.get(racer.fix) ?? await this.#open(racer);
    if (!confirmation) return false;
    const { candidate, faulty, healthy } = confirmation;
    await compare([candidate], {
      ...this.plan,
      faulty,
      healthy,
      isOver: () => putsAside?.(candidate) ?? false,
    });
    this.#attemptOf(racer).result += " But it did not hold on fresh samples.";
    return candidate.comparison().verdict === "improved";
  }

  /** The check for harm comes first, so that an edit which only stalls the agent takes no share of the error. */
  async #open(racer: Candidate): Promise<Confirmation | undefined> {
    if (!this.#mayConfirm()) return undefined;
    const { fix } = racer;
    const { sampler, plan: { detector, random, healthySamples = DEFAULT_HEALTHY_SAMPLES } } = this;
    const { prepared: faulty } = await prepareAll(this.plan.confirming, [fix], sampler);
    if (!faulty.flat().some(({ fixed }) => fixed.has(fix))) {
      this.#attemptOf(racer).result += " But it changes no request of the other tasks.";
      sampler.setting.notes.add(
        `${fix.info.name} did well in the race, but changes no request of a held-out task.`,
      );
      return undefined;
    }
    const { prepared: healthy } = await prepareAll(this.plan.healthy, [fix], sampler);
    const harm = racer.harm = healthySamples ? new HarmCheck(healthy, fix, sampler, detector) : undefined;
    await harm?.run(healthySamples, random);
    if (isHarmful(harm)) {
      this.#attemptOf(racer).result += " But it spoiled steps that were fine.";
      return undefined;
    }
    const contest = new Contest(1 / ERROR_SHARES[this.#confirmed.size], "relative");
    const candidate = new Candidate(fix, this.#controls.confirming, contest);
    candidate.harm = harm;
    const confirmation = { candidate, steps: faulty.flat(), faulty, healthy };
    this.#confirmed.set(fix, confirmation);
    return confirmation;
  }

  #attemptOf({ fix }: Candidate): Attempt {
    return this.proposer.tried.find(({ name }) => name === fix.info.name)!;
  }
}
