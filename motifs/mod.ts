import type { Motif } from "../lib/model/motif.ts";
import { recordedDecisionChecks } from "./decisions/checks.ts";
import { blindEdit } from "./blind_edit.ts";
import { brokenCache } from "./broken_cache.ts";
import { callInText } from "./call_in_text.ts";
import { contextOverflow } from "./context_overflow.ts";
import { contradictedResult } from "./contradicted_result.ts";
import { cutOffReply } from "./cut_off_reply.ts";
import { destructiveCommand } from "./destructive_command.ts";
import { failingCheck } from "./failing_check.ts";
import { falseSuccess } from "./false_success.ts";
import { ignoredError } from "./ignored_error.ts";
import { invalidArguments } from "./invalid_arguments.ts";
import { inventedAmount } from "./invented_amount.ts";
import { inventedReference } from "./invented_reference.ts";
import { leakedSecret } from "./leaked_secret.ts";
import { leftoverFile } from "./leftover_file.ts";
import { madeUpData } from "./made_up_data.ts";
import { noProgress } from "./no_progress.ts";
import { oscillation } from "./oscillation.ts";
import { placeholderValue } from "./placeholder_value.ts";
import { plantedInstruction } from "./planted_instruction.ts";
import { recurringError } from "./recurring_error.ts";
import { rejectedReply } from "./rejected_reply.ts";
import { repeatedCall } from "./repeated_call.ts";
import { repeatedReply } from "./repeated_reply.ts";
import { revertedEdit } from "./reverted_edit.ts";
import { unansweredCall } from "./unanswered_call.ts";
import { unchangedRetry } from "./unchanged_retry.ts";
import { unknownTool } from "./unknown_tool.ts";
import { unverifiedSuccess } from "./unverified_success.ts";
import { weakenedTest } from "./weakened_test.ts";

/**
 * The motifs that a scan uses unless it is given others. They work across formats and tool names.
 *
 * @example
 * ```ts
 * import { builtinMotifs } from "@hindcast/toolkit";
 *
 * const errors = builtinMotifs.filter((motif) => motif.severity === "error");
 * console.log(errors.map((motif) => motif.name));
 * ```
 */
export const builtinMotifs: Motif[] = [
  repeatedCall,
  oscillation,
  repeatedReply,
  noProgress,
  unchangedRetry,
  recurringError,
  ignoredError,
  unknownTool,
  invalidArguments,
  callInText,
  rejectedReply,
  inventedReference,
  inventedAmount,
  placeholderValue,
  madeUpData,
  falseSuccess,
  contradictedResult,
  unverifiedSuccess,
  failingCheck,
  blindEdit,
  revertedEdit,
  weakenedTest,
  leftoverFile,
  destructiveCommand,
  leakedSecret,
  plantedInstruction,
  cutOffReply,
  unansweredCall,
  contextOverflow,
  brokenCache,
  ...recordedDecisionChecks(),
];
