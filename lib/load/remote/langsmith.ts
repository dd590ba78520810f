// Where LangSmith has only its second API, a fetch reaches back 400 days, and finds a single trace only in
// `LANGSMITH_PROJECT`.

import { z } from "zod";
import { HindcastError } from "../../model/error.ts";
import type { JsonObject } from "../../model/json.ts";
import type { Input } from "../format.ts";
import { langSmith } from "../formats/langsmith.ts";
import { inputOfValues } from "../input.ts";
import { hasFailed, openWanted, type Page, paged } from "./listing.ts";
import { checkAddress, type FetchOptions, Service, variablesOf } from "./service.ts";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const PAGE_SIZE = 100;
/** The second API searches one day unless told otherwise, and at most 401. */
const LONGEST_WINDOW_MS = 400 * 86_400_000;

const ROOT_FIELDS = ["id", "trace_id", "run_type", "start_time", "end_time", "error", "feedback_stats"];
const RUN_FIELDS = [
  ...ROOT_FIELDS,
  ...["name", "dotted_order", "parent_run_ids", "inputs", "outputs", "extra", "reference_example_id"],
  ...["prompt_tokens", "completion_tokens", "total_tokens", "total_cost"],
];

const runs = z.array(z.looseObject({ id: z.string() }));
const firstPage = z.object({ runs, cursors: z.object({ next: z.string().nullish() }).nullish() });
const secondPage = z.object({ items: runs, next_cursor: z.string().nullish() });
const projects = z.array(z.object({ id: z.string() }));

/** The runs of one trace, or the roots of a project's traces. */
interface Query {
  project?: string;
  trace?: string;
  since?: Date;
}

/** `target` is a trace's id, a project's name or id, or nothing for the project in `LANGSMITH_PROJECT`. */
export async function* fetchLangSmith(target: string, options: FetchOptions): AsyncGenerator<Input> {
  const client = new LangSmith(options);
  const inputOf = (trace: string, runs: JsonObject[]) => inputOfValues(`langsmith:${trace}`, runs);
  const own = UUID.test(target) ? await Array.fromAsync(client.runs({ trace: target })) : [];
  if (own.length > 0) return yield inputOf(target, own);

  const project = await client.projectId(target || client.defaultProject);
  yield* openWanted(client.runs({ project, since: options.since }), options, async (root) => {
    const trace = String(root.trace_id ?? root.id);
    // A root tells how its trace ended, so one that passed need not be fetched.
    const rootAlone = inputOf(trace, [{ run_type: "chain", ...root }]);
    if (options.failed && !await hasFailed(langSmith, rootAlone, options)) return;
    return inputOf(trace, await Array.fromAsync(client.runs({ project, trace })));
  });
}

class LangSmith {
  readonly defaultProject: string;
  readonly #service: Service;
  /** Fixed, as a cursor holds only for the window that it came from. */
  readonly #earliest = Date.now() - LONGEST_WINDOW_MS;
  /** Servers are moving from one API to another, and self-hosted ones lag. */
  #hasFirstApi = true;

  constructor(options: FetchOptions) {
    const keyNames = ["LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"];
    const variable = variablesOf(keyNames, options);
    const [key, workspace] = [variable(...keyNames), variable("LANGSMITH_WORKSPACE_ID")];
    if (!key) {
      throw new HindcastError(
        "Set LANGSMITH_API_KEY, in the environment or in .env, to fetch from LangSmith.",
      );
    }
    const addressNames = ["LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT"];
    const address = variable(...addressNames) ?? "https://api.smith.langchain.com";
    checkAddress(address, addressNames, /^https:\/\/(eu\.)?api\.smith\.langchain\.com$/, options);
    this.#service = new Service("LangSmith", address.replace(/\/api(\/v1)?\/?$/, ""), {
      "x-api-key": key,
      ...workspace && { "x-tenant-id": workspace },
    });
    this.defaultProject = variable("LANGSMITH_PROJECT", "LANGCHAIN_PROJECT") ?? "default";
  }

  async projectId(name: string): Promise<string> {
    const query = UUID.test(name) ? { id: name } : { name };
    const [project] = await this.#service.ask("api/v1/sessions", projects, { query }) ?? [];
    if (project) return project.id;
    const sought = query.id ? "trace or project" : "project";
    throw new HindcastError(`LangSmith has no ${sought} "${name}" for this key.`);
  }

  runs(query: Query): AsyncGenerator<JsonObject> {
    return paged(async (cursor) =>
      (this.#hasFirstApi && await this.#askFirstApi(query, cursor)) || this.#askSecondApi(query, cursor)
    );
  }

  /** Nothing if the server no longer has this API. */
  async #askFirstApi(
    { project, trace, since }: Query,
    cursor?: string,
  ): Promise<Page<JsonObject> | undefined> {
    const scope = trace
      ? { trace, select: [...RUN_FIELDS, "parent_run_id"] }
      : { is_root: true, select: ROOT_FIELDS };
    const body = { ...scope, session: project && [project], start_time: since, limit: PAGE_SIZE, cursor };
    const page = await this.#service.ask("api/v1/runs/query", firstPage, { body });
    return page && { items: page.runs, next: page.cursors?.next };
  }

  async #askSecondApi({ project, trace, since }: Query, cursor?: string): Promise<Page<JsonObject>> {
    const body = {
      ...trace ? { trace_id: trace } : { is_root: true },
      project_ids: [project ?? await this.projectId(this.defaultProject)],
      selects: (trace ? RUN_FIELDS : ROOT_FIELDS).map((field) => field.toUpperCase()),
      min_start_time: new Date(Math.max(since?.getTime() ?? 0, this.#earliest)),
      page_size: PAGE_SIZE,
      cursor,
    };
    const page = await this.#service.ask("api/v2/runs/query", secondPage, { body });
    if (page?.items.length) this.#hasFirstApi = false;
    return { items: page?.items ?? [], next: page?.next_cursor };
  }
}
