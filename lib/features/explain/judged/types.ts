import type { StepRef } from "../../../model/trajectory.ts";
import type { DeclarativeMotif } from "../../../motif/declarative/types.ts";
import type { JudgeAccount } from "../../common/judge_questions.ts";

/** A step that a judge found fault with. */
export interface JudgedMistake extends StepRef {
  /** What is wrong with it, in the judge's words. */
  why: string;
  /** The words of the step that show it. They are checked to be there. */
  quote: string;
}

/** How a pattern that the judge wrote compares with the judge's own reading, on runs whose steps it was not shown. */
export interface PatternCheck {
  /** The runs in which both find the mistake. */
  agreed: number;
  /** Those in which only the judge does. */
  missed: number;
  /** Those in which only the pattern does. */
  extra: number;
}

/** A detector that a judge wrote. */
export interface JudgedMotif {
  /** A pattern, which is free to scan for, if it agrees with the judge. Otherwise a question. */
  motif: DeclarativeMotif;
  /** Absent if the judge wrote no usable pattern. */
  patternCheck?: PatternCheck;
}

/** Runs whose first unrepaired mistake is of one kind. */
export interface JudgedCause extends JudgedMotif {
  name: string;
  description: string;
  runs: JudgedMistake[];
}

/** A rule of the agent's system prompt, and the runs that break it. */
export interface PromptRule extends JudgedMotif {
  /** Its words in the prompt. */
  rule: string;
  /** How many runs that had this rule were read. */
  read: number;
  /** The first breach in each of them. `success` is the run's outcome, if it has one. */
  broken: (JudgedMistake & { success?: boolean })[];
}

/** What a judge read and found, beside its causes. */
export interface JudgedReport extends JudgeAccount {
  /** The judge's name. */
  judge: string;
  /** How many runs were left to the judge: the failed ones with no other cause, and those with no outcome. */
  left: number;
  /** How many of them it has read. If that is fewer, they are a random sample. */
  read: number;
  /** In how many of those it found no mistake that was left standing. */
  faultless: number;
  /** How many passing runs it has read, for broken rules. */
  passingRead: number;
  /** The mistakes that are like no other, and so in no cause. */
  ungrouped: JudgedMistake[];
  /** The rules of the system prompt, the most often broken first. */
  rules: PromptRule[];
  /** What the reader should know about this result. */
  notes: string[];
}
