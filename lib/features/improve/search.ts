// Propose, race, revise, confirm. Only a confirmation gives a verdict. It takes fresh samples, and the few that a
// search may make share one 5% chance of error, so nothing that the race did can raise that chance.

import { declarativeFixRunner } from "../../fix/declarative.ts";
import type { FixRunner } from "../../fix/fix_runner.ts";
import type { DeclarativeFix } from "../../fix/types.ts";
import { count } from "../../model/text.ts";
import { Arm, graderOf } from "../replay/arm.ts";
import { Candidate } from "../replay/candidate.ts";
import { compare, type ComparisonPlan } from "../replay/compare.ts";
import type { PreparedStep } from "../replay/request/prepare.ts";
import type { Site } from "../replay/request/replayable.ts";
import { prepareAll, testedStep } from "../replay/run_experiment.ts";
import type { Sampler } from "../replay/sampler.ts";
import type { Experiment, FixResult } from "../replay/types.ts";
import { Contest } from "../replay/verdict/contest.ts";
import { runHeat } from "./heat.ts";
import type { Proposer } from "./propose/proposer.ts";
import type { Split } from "./split.ts";

/** Each confirmation's share of the chance of error. The first is the likeliest to be the last. */
const ERROR_SHARES = [0.7, 0.2, 0.1];
/** Racing may take this share of the cap, so that a winner can still be confirmed. */
const RACING_SHARE = 0.5;
const FAILING_SHOWN = 2;

export interface SearchPlan extends Omit<ComparisonPlan, "faulty" | "healthy">, Split {
  healthy: Site[][];
}

interface Entry {
  candidate: Candidate;
  steps: PreparedStep[];
}

function racedResult({ candidate, steps }: Entry): FixResult {
  const { moreCalls: _more, history: _history, ...result } = candidate.result(steps);
  const good = `${result.grades.good} of its ${count(result.samples, "reply", "replies")}`;
  const reason = `In the race, ${good} were good. It was not taken on to a confirmation.`;
  return { ...result, verdict: "inconclusive", scope: "these steps", reason, racedOnly: true };
}

export class FixSearch {
  #raced = new Map<FixRunner, Entry>();
  #confirmed = new Map<FixRunner, Entry>();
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
      if (isClear && await this.#confirm(leaders.shift()!)) return;
      // One that tied with a winner which then failed is as promising as that was.
      if (isClear && leaders.length && await this.#confirm(leaders.shift()!)) return;
      fallbacks.push(...leaders.slice(0, 1));
    }
    const [best] = fallbacks.sort((a, b) => b.arm.result().good.value - a.arm.result().good.value);
    if (best) await this.#confirm(best);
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

  /** Whether the fix was shown to work. */
  async #confirm({ fix }: Candidate): Promise<boolean> {
    if (!this.#mayConfirm()) return false;
    const { prepared: faulty } = await prepareAll(this.plan.confirming, [fix], this.sampler);
    const attempt = this.proposer.tried.find(({ name }) => name === fix.info.name)!;
    if (!faulty.flat().some(({ fixed }) => fixed.has(fix))) {
      attempt.result += " But it changes no request of the other tasks.";
      this.sampler.setting.notes.add(
        `${fix.info.name} did well in the race, but changes no request of a held-out task.`,
      );
      return false;
    }
    const { prepared: healthy } = await prepareAll(this.plan.healthy, [fix], this.sampler);
    const contest = new Contest(1 / ERROR_SHARES[this.#confirmed.size], "relative");
    const candidate = new Candidate(fix, this.#controls.confirming, contest);
    this.#confirmed.set(fix, { candidate, steps: faulty.flat() });
    await compare([candidate], { ...this.plan, faulty, healthy });
    const isHarmful = ["shown", "suspected"].includes(candidate.healthy?.harm ?? "");
    attempt.result += isHarmful
      ? " But it spoiled steps that were fine."
      : " But it did not hold on fresh samples.";
    return candidate.comparison().verdict === "improved";
  }
}
