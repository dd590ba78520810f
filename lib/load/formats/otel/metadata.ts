import { asString, type JsonObject, parseIfJson } from "../../../model/json.ts";
import type { Metadata } from "../../../model/trajectory.ts";
import { givenMetadata, metadataOf } from "../../metadata.ts";
import { firstAttribute } from "./model_content.ts";
import type { RawSpan } from "./raw_spans.ts";
import { kindOf } from "./span.ts";

export function withPrefix(attributes: JsonObject, prefix: string): JsonObject {
  const found = Object.entries(attributes).filter(([name]) => name.startsWith(prefix));
  return Object.fromEntries(found.map(([name, value]) => [name.slice(prefix.length), value]));
}

/** Where spans differ, the earliest counts. */
export function traceMetadata(spans: RawSpan[]): Metadata | undefined {
  const exported = spans.find(({ attributes }) => "hindcast.run.id" in attributes);
  if (exported) return givenMetadata(withPrefix(exported.attributes, "hindcast.metadata."));
  const byTime = spans.toSorted((a, b) => (a.start ?? 0) - (b.start ?? 0));
  const stated = (...keys: string[]) =>
    byTime.values().map(({ attributes }) => firstAttribute(attributes, ...keys)).find(Boolean);
  // A trace can start in a gateway, which is not the agent.
  const { resource, attributes } = byTime.find((span) => kindOf(span.attributes) !== "noise") ?? byTime[0];
  const service = asString(resource["service.name"])?.replace(/^unknown_service.*/, "");
  const facts = {
    agent: service || stated("gen_ai.agent.name", "agent.name"),
    version: resource["service.version"],
    environment: firstAttribute(resource, "deployment.environment.name", "deployment.environment"),
    user: stated("user.id", "enduser.id"),
    session: stated("session.id", "gen_ai.conversation.id"),
    tags: parseIfJson(stated("tag.tags")),
  };
  return metadataOf(
    facts,
    resource,
    parseIfJson(attributes.metadata),
    withPrefix(attributes, "ai.telemetry.metadata."),
  );
}
