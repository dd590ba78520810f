import type { DeclarativeFix } from "../../../fix/types.ts";
import { canonicalJson } from "../../../model/json.ts";
import type { OpenedJudge } from "../../../send/judge/judge.ts";
import type { Search } from "../../replay/types.ts";
import { type Attempt, type Evidence, judgedProposals, type Proposal } from "./judged.ts";
import { offlineProposals } from "./offline.ts";

/** The judge's first edits, and two revisions. */
const MOST_ASKINGS = 3;

/** Gives new edits round by round: the judge's, and once it has no more, those that need no judge. */
export class Proposer {
  /** What the judge is told of the edits so far. */
  readonly tried: Attempt[] = [];
  readonly dropped: Search["dropped"] = [];
  #askingsLeft: number;
  #hasOffline = true;
  #names = new Set<string>();
  #edits = new Set<string>();

  /** A judge that answers only on a later call cannot revise, since the replies would be others by then. */
  constructor(
    readonly evidence: Evidence,
    readonly leakIn: (fix: DeclarativeFix) => string | undefined,
    readonly notes: Set<string>,
    readonly judge?: OpenedJudge,
    revises = true,
  ) {
    this.#askingsLeft = !judge?.write ? 0 : revises ? MOST_ASKINGS : 1;
    if (judge && !judge.write) notes.add(`${judge.name} cannot write, so the edits were made without it.`);
  }

  /** Nothing once there are no more. */
  async next(): Promise<DeclarativeFix[] | undefined> {
    return (await this.#proposals())?.flatMap((proposal) => this.#admit(proposal));
  }

  drop(name: string, reason: string, fix?: DeclarativeFix): [] {
    this.dropped.push({ name, reason });
    this.tried.push({ name, fix, result: `Not tested: ${reason}.` });
    return [];
  }

  async #proposals(): Promise<Proposal[] | undefined> {
    const { judge, evidence } = this;
    if (judge?.write && this.#askingsLeft-- > 0) {
      const { value, faults } = await judgedProposals({ ...judge, write: judge.write }, evidence, this.tried);
      if (value || judge.dryRun) return value ?? [];
      this.#askingsLeft = 0;
      this.notes.add(`${judge.name} gave no usable edit: ${faults.join("; ")}`);
    }
    if (!this.#hasOffline) return undefined;
    this.#hasOffline = false;
    return offlineProposals(evidence.motif, evidence.contrasts, evidence.tools).map((fix) => ({
      name: fix.name,
      fix,
    }));
  }

  #admit({ name: wanted, fix, fault }: Proposal): DeclarativeFix[] {
    // Two edits that differ only in backticks are not worth racing against each other.
    const edits = canonicalJson({ ...fix, name: "", description: "" }).replaceAll("`", "");
    if (fix && this.#edits.has(edits)) return [];
    this.#edits.add(edits);
    let name = wanted;
    for (let number = 2; this.#names.has(name); number++) name = `${wanted}-${number}`;
    this.#names.add(name);
    if (!fix) return this.drop(name, fault!);
    const leak = this.leakIn(fix);
    return leak ? this.drop(name, `it quotes "${leak}" from a task`, fix) : [{ ...fix, name }];
  }
}
