import { annotate } from "../../features/annotations/annotations.ts";
import { projectMotifs } from "../../motif/open_motifs.ts";
import { requestAt } from "../../features/replay/mod.ts";
import { projectRedactor } from "../../load/project_redactor.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { h } from "../../render/html/markup.ts";
import { refusalOf, SAFETY_HEADERS } from "./guard.ts";
import { type Page, pageText } from "./layout.ts";
import { type Library, listVersion, NotFound } from "./library.ts";
import { diffPage } from "./pages/diff.ts";
import { experimentPage, experimentsPage } from "./pages/experiments.ts";
import { findingsPage, motifPage, motifsPage } from "./pages/motifs.ts";
import { runPage } from "./pages/run.ts";
import { runsPage } from "./pages/runs.ts";
import { searchPage } from "./pages/search.ts";
import { sessionsPage } from "./pages/sessions.ts";
import { UI_SCRIPT } from "./script.ts";
import { stepPath, Visit } from "./visit.ts";

/** Each `*` in a route matches one segment, which is passed on. A string is answered as plain text. */
type Route = (visit: Visit, ...segments: string[]) => Promise<Page | string>;

const ROUTES: Record<string, Route> = {
  "/": runsPage,
  "/version": async ({ library }) => listVersion(await library.refresh()),
  "/runs/*": runPage,
  "/runs/*/version": ({ library }, id) => library.version(id),
  "/runs/*/steps/*": runPage,
  "/runs/*/steps/*/request": async ({ library, redact }, id, step) =>
    redact(requestAt(await library.open(id), Number(step)).body),
  "/search": searchPage,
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

async function saveAnnotation({ library, url }: Visit, request: Request): Promise<Response> {
  const [trajectory, step] = matched("/runs/*/steps/*/annotations", url) ?? [];
  if (request.method !== "POST" || trajectory === undefined) {
    return reply(405, "plain", "This page can only be read.");
  }
  const { motif, hit, note } = Object.fromEntries(new URLSearchParams(await request.text()));
  const { cwd } = library.options;
  if (!(await projectMotifs({ cwd })).includes(motif)) throw new HindcastError(`There is no motif ${motif}.`);
  await annotate(await library.open(trajectory), Number(step), motif, {
    cwd,
    hit: hit !== "no",
    note: note || undefined,
  });
  return reply(303, "plain", "Saved.", { location: stepPath({ trajectory, step: Number(step) }) });
}

async function answer(visit: Visit, request: Request): Promise<Response> {
  if (request.method !== "GET" && request.method !== "HEAD") return saveAnnotation(visit, request);
  if (visit.url.pathname === "/script.js") return reply(200, "javascript", UI_SCRIPT);
  for (const [route, respond] of Object.entries(ROUTES)) {
    const segments = matched(route, visit.url);
    if (!segments) continue;
    const page = await respond(visit, ...segments);
    return typeof page === "string" ? reply(200, "plain", page) : reply(200, "html", pageText(page, visit));
  }
  throw new NotFound("There is no such page.");
}

export async function handle(request: Request, library: Library): Promise<Response> {
  const refusal = refusalOf(request);
  if (refusal) return reply(403, "plain", refusal);
  const visit = new Visit(library, new URL(request.url), await projectRedactor(library.options));
  try {
    return await answer(visit, request);
  } catch (error) {
    const status = error instanceof NotFound
      ? 404
      : error instanceof HindcastError || error instanceof URIError
      ? 400
      : 500;
    const title = status === 404 ? "Not found" : "That did not work";
    const content = [h("h1", title), h("p", visit.clean(messageOf(error)))];
    return reply(status, "html", pageText({ title, content }, visit));
  }
}
