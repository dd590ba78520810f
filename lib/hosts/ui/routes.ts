import { annotate } from "../../features/annotations/annotations.ts";
import { openRuns } from "../../features/common/runs.ts";
import { requestAt } from "../../features/replay/mod.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { projectMotifs } from "../../motif/open_motifs.ts";
import { h } from "../../render/html/markup.ts";
import { inCall } from "../../store/project.ts";
import { refusalOf, SAFETY_HEADERS } from "./guard.ts";
import { type Page, pageText } from "./layout.ts";
import type { Library } from "./library.ts";
import { diffPage } from "./pages/diff.ts";
import { experimentPage, experimentsPage } from "./pages/experiments.ts";
import { findingsPage, motifPage, motifsPage } from "./pages/motifs.ts";
import { runPage } from "./pages/run.ts";
import { runsPage } from "./pages/runs.ts";
import { searchPage } from "./pages/search.ts";
import { sessionsPage } from "./pages/sessions.ts";
import { UI_SCRIPT } from "./script.ts";
import { PageRequest, pathOf } from "./page_request.ts";
import { sqlPage } from "./pages/sql.ts";
import { NotFound, ServedRuns } from "./served_runs.ts";

/** Each `*` in a route matches one segment, which is passed on. A string is answered as plain text. */
type Route = (request: PageRequest, ...segments: string[]) => Promise<Page | string>;

const ROUTES: Record<string, Route> = {
  "/": runsPage,
  "/version": ({ runs }) => Promise.resolve(runs.version()),
  "/runs/*": runPage,
  "/runs/*/version": ({ runs }, address) => runs.versionAt(address),
  "/runs/*/steps/*": runPage,
  "/runs/*/steps/*/request": async ({ runs, redact }, address, step) =>
    redact(requestAt(await runs.open(await runs.at(address)), Number(step)).body),
  "/search": searchPage,
  "/sql": sqlPage,
  "/findings": findingsPage,
  "/motifs": motifsPage,
  "/motifs/*": motifPage,
  "/sessions": sessionsPage,
  "/diff": diffPage,
  "/experiments": experimentsPage,
  "/experiments/*": experimentPage,
};

function matched(route: string, { pathname }: URL): string[] | undefined {
  const [wanted, given] = [route.split("/"), pathname.split("/")];
  if (wanted.length !== given.length || wanted.some((part, at) => part !== "*" && part !== given[at])) return;
  return given.filter((_, at) => wanted[at] === "*").map(decodeURIComponent);
}

function reply(status: number, type: string, body: string, headers = {}): Response {
  return new Response(body, {
    status,
    headers: { ...SAFETY_HEADERS, "content-type": `text/${type}; charset=utf-8`, ...headers },
  });
}

async function saveAnnotation({ runs, url }: PageRequest, incoming: Request): Promise<Response> {
  const [address, step] = matched("/runs/*/steps/*/annotations", url) ?? [];
  if (incoming.method !== "POST" || address === undefined) {
    return reply(405, "plain", "This page can only be read.");
  }
  const { motif, hit, note } = Object.fromEntries(new URLSearchParams(await incoming.text()));
  if (!(await projectMotifs(runs.call)).includes(motif)) {
    throw new HindcastError(`There is no motif ${motif}.`);
  }
  const options = { ...runs.call, hit: hit !== "no", note: note || undefined };
  await annotate(runs.set.with([await runs.at(address)]), Number(step), motif, options);
  return reply(303, "plain", "Saved.", { location: pathOf("runs", address, "steps", step) });
}

async function answer(request: PageRequest, incoming: Request): Promise<Response> {
  if (incoming.method !== "GET" && incoming.method !== "HEAD") return saveAnnotation(request, incoming);
  for (const [route, respond] of Object.entries(ROUTES)) {
    const segments = matched(route, request.url);
    if (!segments) continue;
    const page = await respond(request, ...segments);
    return typeof page === "string" ? reply(200, "plain", page) : reply(200, "html", pageText(page, request));
  }
  throw new NotFound("There is no such page.");
}

export async function handle(incoming: Request, library: Library): Promise<Response> {
  const refusal = refusalOf(incoming);
  if (refusal) return reply(403, "plain", refusal);
  const url = new URL(incoming.url);
  if (url.pathname === "/script.js") return reply(200, "javascript", UI_SCRIPT);
  const call = inCall({ cwd: library.options.cwd });
  using stack = new DisposableStack();
  // An error's page needs only the project, so it starts with no runs.
  let request = new PageRequest(new ServedRuns(library, stack.use(await openRuns([], call)), call), url);
  try {
    const [, key] = url.pathname.match(/^\/runs\/([^./]+)/) ?? [];
    const set = stack.use(await library.openOnly(key, call) ?? await library.open(call));
    request = new PageRequest(new ServedRuns(library, set, call), url);
    return await answer(request, incoming);
  } catch (error) {
    const status = error instanceof NotFound
      ? 404
      : error instanceof HindcastError || error instanceof URIError
      ? 400
      : 500;
    const title = status === 404 ? "Not found" : "That did not work";
    const content = [h("h1", title), h("p", request.clean(messageOf(error)))];
    return reply(status, "html", pageText({ title, content }, request));
  }
}
