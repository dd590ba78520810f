import { Buffer } from "node:buffer";
import { z } from "zod";
import { HindcastError } from "../../model/error.ts";
import { asObject, type JsonObject } from "../../model/json.ts";
import type { Input } from "../format.ts";
import { langfuse } from "../formats/langfuse.ts";
import { inputOfValues } from "../input.ts";
import { hasFailed, openWanted, paged } from "./listing.ts";
import { checkAddress, type FetchOptions, type Query, Service, variablesOf } from "./service.ts";

const PAGE_SIZE = 100;

const record = z.looseObject({ id: z.string() });
const numberedPage = z.object({ data: z.array(record), meta: z.object({ totalPages: z.number() }) });
const cursorPage = z.object({
  data: z.array(record),
  meta: z.object({ cursor: z.string().nullish() }).nullish(),
});

/** `target` is a trace's id, or for the project that the keys belong to, its name or nothing. */
export async function* fetchLangfuse(target: string, options: FetchOptions): AsyncGenerator<Input> {
  const service = connect(options);
  const own = target ? await traceOf(service, target) : undefined;
  if (own) return yield own;
  if (target) {
    const { data = [] } = await service.ask("projects", cursorPage) ?? {};
    if (!data.some(({ id, name }) => id === target || name === target)) {
      throw new HindcastError(
        `Langfuse has no trace or project "${target}" for these keys. "langfuse:" names all their traces.`,
      );
    }
  }
  yield* openWanted(traceIds(service, options.since), options, async (id) => {
    const input = await traceOf(service, id);
    return input && (!options.failed || await hasFailed(langfuse, input, options)) ? input : undefined;
  });
}

function connect(options: FetchOptions): Service {
  const variable = variablesOf(["LANGFUSE_SECRET_KEY"], options);
  const keys = [variable("LANGFUSE_PUBLIC_KEY"), variable("LANGFUSE_SECRET_KEY")];
  if (!keys.every(Boolean)) {
    throw new HindcastError(
      "Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, in the environment or in .env, to fetch from Langfuse.",
    );
  }
  const addressNames = ["LANGFUSE_BASE_URL", "LANGFUSE_HOST", "LANGFUSE_BASEURL"];
  const address = variable(...addressNames) ?? "https://cloud.langfuse.com";
  checkAddress(address, addressNames, /^https:\/\/(us\.)?cloud\.langfuse\.com$/, options);
  return new Service("Langfuse", `${address.replace(/\/$/, "")}/api/public/`, {
    authorization: `Basic ${Buffer.from(keys.join(":")).toString("base64")}`,
  });
}

/** Newest first. A server that has dropped the list of traces has one of root observations. */
async function* traceIds(service: Service, since: Date | undefined): AsyncGenerator<string> {
  // A fixed end to the period keeps new traces from shifting the pages.
  const period = { fromTimestamp: since?.toISOString(), toTimestamp: new Date().toISOString() };
  const seen = new Set<string>();
  for (let page = 1;; page++) {
    const query = { page, limit: PAGE_SIZE, ...period, orderBy: "timestamp.desc", fields: "core" };
    const answer = await service.ask("traces", numberedPage, { query });
    if (!answer) break;
    for (const { id } of answer.data) if (!seen.has(id) && seen.add(id)) yield id;
    if (answer.data.length === 0 || page >= answer.meta.totalPages) return;
  }
  const roots = { isRootObservation: "true", fromStartTime: period.fromTimestamp, fields: "core" };
  for await (const { traceId } of list(service, "v2/observations", roots, true)) {
    if (typeof traceId === "string" && !seen.has(traceId) && seen.add(traceId)) yield traceId;
  }
}

async function traceOf(service: Service, id: string): Promise<Input | undefined> {
  const trace = await service.ask(`traces/${encodeURIComponent(id)}`, record) ?? await assembled(service, id);
  return trace && inputOfValues(`langfuse:${id}`, [{ observations: [], timestamp: null, ...trace }]);
}

async function assembled(service: Service, traceId: string): Promise<JsonObject | undefined> {
  const query = { traceId, fields: "core,basic,io,metadata,model,usage", expandMetadata: "attributes" };
  const observations = await Array.fromAsync(list(service, "v2/observations", query));
  if (observations.length === 0) return;
  const listed = await Array.fromAsync(list(service, "v3/scores", { traceId, fields: "subject" }));
  const scores = listed.map((score) => {
    const { kind, id } = asObject(score.subject);
    return { ...score, observationId: kind === "observation" ? id : undefined };
  });
  return { id: traceId, observations, scores };
}

function list(service: Service, path: string, query: Query, mustExist = false): AsyncGenerator<JsonObject> {
  return paged(async (cursor) => {
    const page = await service.ask(path, cursorPage, { query: { ...query, limit: PAGE_SIZE, cursor } });
    if (!page && mustExist) {
      throw new HindcastError("There is no Langfuse API at LANGFUSE_BASE_URL. Check the address.");
    }
    return { items: page?.data ?? [], next: page?.meta?.cursor };
  });
}
