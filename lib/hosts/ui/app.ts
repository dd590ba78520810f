import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { requestAt } from "../../features/replay/mod.ts";
import { messageOf } from "../../model/error.ts";
import { h } from "../../render/html/markup.ts";
import { saveAnnotation, saveOutcome } from "./actions.ts";
import { ownPagesOnly, safetyHeaders, tokenHoldersOnly } from "./guard.ts";
import { type Page, pageText } from "./layout.ts";
import type { Library } from "./library/library.ts";
import { NotFound } from "./library/served_runs.ts";
import { PageRequest, statusOf } from "./page_request.ts";
import { causePage, causesPage, hasFailures } from "./pages/causes.ts";
import { diffPage } from "./pages/diff.ts";
import { experimentPage, experimentsPage } from "./pages/experiments.ts";
import { gridPage } from "./pages/grid.ts";
import { findingsPage, motifPage, motifsPage } from "./pages/motifs.ts";
import { causeReviewPage, motifReviewPage } from "./pages/review.ts";
import { runPage } from "./pages/run.ts";
import { runsPage } from "./pages/runs.ts";
import { searchPage } from "./pages/search.ts";
import { sessionsPage } from "./pages/sessions.ts";
import { sqlPage } from "./pages/sql.ts";
import { besidePage, transcriptPage } from "./pages/transcript.ts";
import { trendsPage } from "./pages/trends.ts";
import { UI_SCRIPT } from "./script.ts";

/** A filter on `/` asks for the list. */
async function firstPage(request: PageRequest): Promise<Page> {
  const isOfCauses = request.changed({}) === "/" && hasFailures(request.runs);
  const page = await (isOfCauses ? causesPage : runsPage)(request);
  return { ...page, address: request.changed({}, isOfCauses ? "/causes" : "/runs") };
}

/** Each gets its route's parameters, in order. */
const PAGES: Record<string, (request: PageRequest, ...segments: string[]) => Promise<Page>> = {
  "/": firstPage,
  "/causes": causesPage,
  "/causes/:name": causePage,
  "/causes/:name/review": causeReviewPage,
  "/runs": runsPage,
  "/runs/:run": runPage,
  "/runs/:run/steps/:step": runPage,
  "/runs/:run/transcript": transcriptPage,
  "/runs/:run/beside": besidePage,
  "/grid": gridPage,
  "/trends": trendsPage,
  "/findings": findingsPage,
  "/motifs": motifsPage,
  "/motifs/:name": motifPage,
  "/motifs/:name/review": motifReviewPage,
  "/sessions": sessionsPage,
  "/diff": diffPage,
  "/experiments": experimentsPage,
  "/experiments/:id": experimentPage,
  "/search": searchPage,
  "/sql": sqlPage,
};

const ACTIONS = { "/runs/:run/steps/:step/annotations": saveAnnotation, "/runs/:run/outcome": saveOutcome };

/** Tells a page the library's state now, and again whenever it changes. */
function events(context: Context, library: Library, closing: AbortSignal): Response {
  return streamSSE(context, async (stream) => {
    const tell = () => stream.writeSSE({ data: library.state, retry: 1000 });
    using _listening = library.listen(tell);
    const ended = Promise.withResolvers<void>();
    const end = () => ended.resolve();
    stream.onAbort(end);
    closing.addEventListener("abort", end);
    await tell();
    await ended.promise;
    closing.removeEventListener("abort", end);
  });
}

export function appOf(library: Library, token: string, closing: AbortSignal): Hono {
  const app = new Hono();
  const requestOf = async ({ req }: Context) =>
    new PageRequest(library, await library.current(), new URL(req.url));
  const segmentsOf = ({ req }: Context, route: string) =>
    [...route.matchAll(/:(\w+)/g)].map(([, name]) => req.param(name)!);

  app.use(safetyHeaders, ownPagesOnly, tokenHoldersOnly(token));
  app.get("/script.js", (context) => context.body(UI_SCRIPT, 200, { "content-type": "text/javascript" }));
  app.get("/events", (context) => events(context, library, closing));
  app.get("/runs/:run/steps/:step/request", async (context) => {
    const { runs, redact } = await requestOf(context);
    const { run } = await library.read(runs, await runs.at(context.req.param("run")));
    return context.text(redact(requestAt(run, Number(context.req.param("step"))).body));
  });
  for (const [route, draw] of Object.entries(PAGES)) {
    app.get(route, async (context) => {
      const request = await requestOf(context);
      const page = await draw(request, ...segmentsOf(context, route));
      return context.html(pageText(page, request), request.status);
    });
  }
  for (const [route, act] of Object.entries(ACTIONS)) {
    app.post(route, async (context) => {
      const [run, step] = segmentsOf(context, route);
      const form = Object.fromEntries(new URLSearchParams(await context.req.text()));
      await act(await requestOf(context), form, run, step);
      const { pathname, search } = URL.parse(context.req.header("referer") ?? "") ??
        new URL("/", context.req.url);
      return context.redirect(pathname.replace(/^\/+/, "/") + search, 303);
    });
  }
  app.all("*", () => {
    throw new NotFound("There is no such page.");
  });
  app.onError((error, context) => {
    const request = new PageRequest(library, library.latest, new URL(context.req.url));
    request.status = statusOf(error);
    const title = request.status === 404 ? "Not found" : "That did not work";
    const content = [h("h1", title), h("p", { id: "fault" }, request.clean(messageOf(error)))];
    return context.html(pageText({ title, content }, request), request.status);
  });
  return app;
}
