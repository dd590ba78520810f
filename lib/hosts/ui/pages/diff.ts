import { dirname } from "node:path";
import { blocksOf } from "../../../features/common/display.ts";
import { diffDecisions } from "../../../features/diff/mod.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { readSessions } from "../../../store/sessions.ts";
import type { Page } from "../layout.ts";
import type { PageRequest } from "../page_request.ts";

const MOST_SUGGESTIONS = 300;

function form(request: PageRequest): Content {
  const { members: runs, project } = request.runs.set;
  const sessions = readSessions(project.store).map(({ name }) => name);
  const folders = [...new Set(runs.map(({ source }) => source))].flatMap((source) =>
    source ? dirname(source) : []
  );
  const names = [
    ...new Set([...sessions, ...folders, ...runs.slice(0, MOST_SUGGESTIONS).map(({ id }) => id)]),
  ].slice(
    0,
    MOST_SUGGESTIONS,
  );
  const shared = { list: "names", size: 32, required: true, placeholder: "a run, a session or a folder" };
  const fields = ["before", "after"].map((name) =>
    h("label", `${name} `, h("input", { name, value: request.clean(request.param(name)), ...shared }))
  );
  const suggestions = h(
    "datalist",
    { id: "names" },
    names.map((name) => h("option", { value: request.clean(name) })),
  );
  return h("form.bar", fields, h("button", "Compare"), suggestions);
}

export async function diffPage(request: PageRequest): Promise<Page> {
  const { runs } = request;
  const [before, after] = [request.param("before"), request.param("after")];
  const diff = before && after &&
    await diffDecisions(await runs.select(before), await runs.select(after), runs.call);
  const content = [h("h1", "What changed?"), form(request), diff && request.view(await blocksOf(diff))];
  return { title: "Diff", section: "Diff", content };
}
