import { HindcastError, messageOf } from "../model/error.ts";
import { changesIn } from "./changes.ts";
import type { FixRunner } from "./fix_runner.ts";
import type { RequestChange } from "./types.ts";
import { splitModel } from "../send/providers.ts";
import {
  textsOf,
  withHint,
  withModel,
  withoutSignedReasoning,
  withSystem,
  withTexts,
  withTools,
} from "../wire/edit.ts";
import { checksSignedPrefix } from "../wire/models.ts";
import { type EditableRequest, modelOf, systemOf, toolsOf } from "../wire/request.ts";

export interface FixedRequest {
  /** Its text and URL are as they were if the fix changed nothing. */
  request: EditableRequest;
  /** Whether earlier thinking was left out, since it was signed over what the fix rewrote. */
  droppedReasoning: boolean;
  changes(): RequestChange[];
}

/** The request after the fix's `system`, `tools` and `messages`. */
export async function rewritten(request: EditableRequest, fix: FixRunner): Promise<EditableRequest> {
  const current = { system: systemOf(request), tools: toolsOf(request) };
  const parts = await fix.rewrite({ ...current, messages: textsOf(request) });
  const { system = current.system, tools, messages } = parts;
  const withMessages = messages ? withTexts(request, (text) => messages.shift() ?? text) : request;
  // The system prompt is a message too, so `messages` edits it after `system` has.
  const asMessage = messages && system &&
    await fix.rewrite({ ...current, messages: [{ role: "system", text: system }] });
  const edited = withSystem(withMessages, asMessage ? asMessage.messages?.[0] ?? system : system);
  return tools ? withTools(edited, tools) : edited;
}

/** A handler that rethrows an error from a fix's code, with the fix's name. */
export function rethrowFor({ info }: FixRunner): (error: unknown) => never {
  return (error) => {
    throw error instanceof HindcastError
      ? error
      : new HindcastError(`The fix ${info.name} failed: ${messageOf(error)}`);
  };
}

/** Applies a fix to a request of any dialect, whatever its `when` says, and leaves all else in it as it was. */
export async function applyFix(original: EditableRequest, fix: FixRunner): Promise<FixedRequest> {
  const { rewrites, hint, model } = fix.info;
  const edited = rewrites ? await rewritten(original, fix).catch(rethrowFor(fix)) : original;
  const addressed = model ? withModel(edited, splitModel(model).model) : edited;
  const isStale = edited.text !== original.text && checksSignedPrefix(modelOf(addressed));
  const unsigned = isStale ? withoutSignedReasoning(addressed) : addressed;
  return {
    request: hint ? withHint(unsigned, hint) : unsigned,
    droppedReasoning: unsigned.text !== addressed.text,
    changes: () => changesIn(original, edited, fix.info),
  };
}
