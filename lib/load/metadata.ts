// A run's metadata, from the facts that its log states. docs/formats.md lists the names.

import { asObject, type JsonObject } from "../model/json.ts";
import type { Metadata } from "../model/trajectory.ts";
import { carriesCredential } from "../redact/credentials.ts";
import { placeholder } from "../redact/redact.ts";

/** What tracing libraries add for their own use. A command line can hold a prompt. */
const LIBRARY_NAME =
  /^(ls_|lc_|__|langsmith_|langchain_|langgraph_|checkpoint_|telemetry\.|process\.(command|executable|pid))/i;
const TEXT_NAME =
  /(prompt|instruction|question|query|input|output|message|content|text|response|result|task|statement)s?$/i;
const ANSWER_KEY_NAME =
  /answer|solution|expected|ground.?truth|gold|ideal|rubric|explanation|rationale|_to_pass|(target|reference|label|patch|flag)s?$/i;
/** Anything longer is text, and no value to group by. */
const LONGEST_VALUE = 120;

type Fact = [name: string, value: Metadata[string]];

/** A list of names, such as tags, becomes one string. What is nested deeper is left out. */
function flatFacts(fields: unknown): Fact[] {
  return Object.entries(asObject(fields)).flatMap(([name, value]): Fact[] => {
    if (typeof value === "string" || typeof value === "boolean") return [[name, value]];
    if (typeof value === "number") return Number.isFinite(value) ? [[name, value]] : [];
    const isNames = Array.isArray(value) && value.length > 0 &&
      value.every((item) => typeof item === "string");
    return isNames ? [[name, value.join(",")]] : [];
  });
}

function isPlainFact([name, value]: Fact): boolean {
  if (LIBRARY_NAME.test(name) || TEXT_NAME.test(name) || ANSWER_KEY_NAME.test(name)) return false;
  return typeof value !== "string" || (value.length <= LONGEST_VALUE && !value.includes("\n"));
}

/** As with a header, a value is replaced if its name says that it is a credential. */
function toMetadata(facts: Fact[]): Metadata | undefined {
  const safe = facts.map(([name, value]) => {
    return [name, typeof value === "string" && carriesCredential(name) ? placeholder("credential") : value];
  });
  return safe.length > 0 ? Object.fromEntries(safe) : undefined;
}

/** Metadata that was written for Hindcast, with no field left out. */
export function givenMetadata(fields: unknown): Metadata | undefined {
  return toMetadata(flatFacts(fields));
}

/**
 * `stated` has a format's facts under Hindcast's names. `custom` are the fields in which its users keep whatever they
 * like. They win over `stated`, but those that may hold a prompt, a result or an answer key are left out.
 */
export function metadataOf(stated: JsonObject, ...custom: unknown[]): Metadata | undefined {
  const facts = [...flatFacts(stated), ...custom.flatMap(flatFacts).filter(isPlainFact)];
  return toMetadata(facts.filter(([, value]) => value !== ""));
}
