// Makes the requests of one step: the control, and one for each fix.

import type { FixRunner } from "../../../fix/fix_runner.ts";
import type { RequestChange } from "../../../fix/types.ts";
import { isObject } from "../../../model/json.ts";
import { PLACEHOLDER, type Redactor } from "../../../redact/redact.ts";
import { isOwnHost, type Provider, providers, splitModel } from "../../../send/providers.ts";
import type { Sender } from "../../../send/sender.ts";
import type { Target } from "../../../send/targets.ts";
import { openaiChat } from "../../../wire/dialects.ts";
import { withModel, withoutSignedReasoning } from "../../../wire/edit.ts";
import { acceptedChat } from "../../../wire/foreign_chat.ts";
import { checksSignedPrefix } from "../../../wire/models.ts";
import { isLoopback } from "../../../wire/loopback.ts";
import { type EditableRequest, modelOf } from "../../../wire/request.ts";
import { applyFix, rethrowFor } from "../../../fix/apply_fix.ts";
import { capturedRequest } from "./captured.ts";
import { asChatRequest, importedRequest } from "./imported.ts";
import { checkIsReply, type Site, type StepRequest, type Supplied } from "./replayable.ts";

export interface Setting {
  sender: Sender;
  supplied: Supplied;
  /** The model that the user named, for every step. */
  model?: string;
  /** The model for imported steps when none is named. */
  defaultModel?: string;
  baseUrl?: string;
  redact: Redactor;
  /** Collects what the user should know of how the requests were made. */
  notes: Set<string>;
}

/** A request that is ready to be sent. */
export interface Outgoing {
  request: EditableRequest;
  target: Target;
  headers: Record<string, string>;
  /** What a fix did to it. */
  changes?(): RequestChange[];
}

export interface PreparedStep extends Site {
  control: Outgoing;
  /** Only the fixes that apply here and change the request. */
  fixed: Map<FixRunner, Outgoing>;
}

function stepRequest(
  site: Site,
  { supplied, model, defaultModel, redact }: Setting,
): StepRequest & { recordedModel?: string } {
  checkIsReply(site);
  const name = site.step.call ? model : model ?? defaultModel;
  const bare = name && splitModel(name).model;
  if (!site.step.call) {
    return { request: importedRequest(site, supplied, bare, redact), headers: {}, notes: [] };
  }
  const captured = capturedRequest(site);
  const request = bare ? withModel(captured.request, bare) : captured.request;
  return { ...captured, request, recordedModel: modelOf(captured.request) };
}

/** A gateway may serve any provider's models, so it is left only for a server on this machine. */
function leavesHost(url: URL, provider: Provider): boolean {
  if (provider.name === "local") return !isLoopback(url.hostname);
  return provider.name === "ollama" || providers.some((other) => isOwnHost(other, url));
}

/** Whether a captured request has to go elsewhere for the model that was named. */
function changesHost(recordedUrl: string, model: string | undefined, { baseUrl, notes }: Setting): boolean {
  const [provider, url] = [model && splitModel(model).provider, URL.parse(recordedUrl)];
  if (!provider || !url || baseUrl || isOwnHost(provider, url)) return false;
  if (leavesHost(url, provider)) return true;
  notes.add(
    `${model} was asked of ${url.origin}, as the agent's own model was. Give --base-url to ask elsewhere.`,
  );
  return false;
}

function addressed(site: Site, own: StepRequest, setting: Setting, fixModel?: string): Outgoing {
  const { request, headers } = own;
  const { sender, notes } = setting;
  const ownModel = setting.model ?? (site.step.call ? undefined : setting.defaultModel);
  // A fix's model that names no provider is one of the control's provider.
  const model = fixModel && splitModel(fixModel).provider ? fixModel : ownModel;
  if (site.step.call && !changesHost(request.url, model, setting)) {
    return { request, headers, target: sender.targets.recorded(request.url, request.dialect.name) };
  }
  const target = sender.targets.chat(model as string);
  const name = fixModel ? splitModel(fixModel).model : target.model;
  if (request.dialect === openaiChat) return { request: withModel(request, name), headers: {}, target };
  notes.add(
    `${model} is another provider's, so it got a chat request, without media, reasoning or settings.`,
  );
  return { request: asChatRequest(request, name), headers: {}, target };
}

/** A chat request for a model that did not write its conversation, in the dialect that this model accepts. */
function accepted(outgoing: Outgoing): Outgoing {
  const request = acceptedChat(outgoing.request);
  if (request.dialect === outgoing.request.dialect) return { ...outgoing, request };
  const url = new URL(outgoing.target.url);
  url.pathname = url.pathname.replace(/(\/deployments\/[^/]+)?\/chat\/completions\/?$/, "/responses");
  return { ...outgoing, request, target: { ...outgoing.target, url, dialect: request.dialect.name } };
}

/** A placeholder is not the text that later thinking was signed over. */
function hasSecretBeforeThinking(request: EditableRequest): boolean {
  const { dialect, body, text } = request;
  if (!PLACEHOLDER.test(text) || !checksSignedPrefix(modelOf(request))) return false;
  const items = dialect.items(body);
  const last = items.findLastIndex((item) =>
    isObject(item) && (dialect.withoutSignedReasoning?.(item) ?? item) !== item
  );
  return last >= 0 && PLACEHOLDER.test(JSON.stringify(dialect.withItems(body, items.slice(0, last + 1))));
}

function isRepeatable({ body }: EditableRequest): boolean {
  const places = [body, body.generationConfig, body.inferenceConfig, body.options] as typeof body[];
  return places.some((settings) => settings?.temperature === 0 || typeof settings?.seed === "number");
}

function notesOn({ request, notes }: StepRequest, dropsReasoning: boolean): string[] {
  return [
    ...notes,
    dropsReasoning &&
    "Earlier thinking blocks were left out of every request: they are signed over text that a fix edits, or over a secret.",
    isRepeatable(request) &&
    "A request sets a seed or a temperature of 0, so its samples may all be one and the same.",
    PLACEHOLDER.test(request.text) && "A request held secrets, and the model got placeholders for them.",
  ].filter((note) => note !== false);
}

/** Throws, before anything is spent, if the step cannot be replayed or its host has no credential. */
export async function prepareStep(site: Site, fixes: FixRunner[], setting: Setting): Promise<PreparedStep> {
  const { recordedModel, ...own } = stepRequest(site, setting);
  const applied = [];
  for (const fix of fixes) {
    const holds = await fix.holds(site.run, site.step).catch(rethrowFor(fix));
    if (holds) applied.push({ fix, ...await applyFix(own.request, fix) });
  }
  // Were thinking dropped from some arms only, the test would measure that and not the fix.
  const dropsReasoning = applied.some(({ droppedReasoning }) => droppedReasoning) ||
    [own, ...applied].some(({ request }) => hasSecretBeforeThinking(request));
  const outgoing = (edited: EditableRequest, model?: string) => {
    const request = dropsReasoning ? withoutSignedReasoning(edited) : edited;
    const sent = addressed(site, { ...own, request }, setting, model);
    const isAsRecorded = site.step.call && sent.request.dialect === request.dialect &&
      modelOf(sent.request) === recordedModel;
    return isAsRecorded ? sent : accepted(sent);
  };
  const control = outgoing(own.request);
  const differs = ({ request, target }: Outgoing) =>
    request.text !== control.request.text || target.url.href !== control.target.url.href;
  const all = applied.map(({ fix, request, changes }) =>
    [fix, { ...outgoing(request, fix.info.model), changes }] as const
  );
  const fixed = new Map(all.filter(([, sent]) => differs(sent)));

  for (const note of notesOn(own, dropsReasoning)) setting.notes.add(note);
  for (const { target } of [control, ...fixed.values()]) {
    if (target.refusal) setting.notes.add(target.refusal);
  }
  return { ...site, control, fixed };
}

/** Notes a fix whose model is the one that each of these steps asks anyway. */
export function noteIdleModel(steps: PreparedStep[], fix: FixRunner, { notes }: Setting): void {
  const { name, model } = fix.info;
  const asked = ({ request, target }: Outgoing) => `${target.url.origin} ${modelOf(request)}`;
  if (model && steps.every(({ control, fixed }) => asked(fixed.get(fix) ?? control) === asked(control))) {
    notes.add(`The model of the fix ${name} changed nothing: ${model} is asked anyway.`);
  }
}

export function changesNothing({ info }: FixRunner, where: string): string {
  const cause = info.conditional ? ", or its `when` does not hold there" : "";
  return `The fix ${info.name} changes nothing in the request of ${where}${cause}. Nothing was sent.`;
}
