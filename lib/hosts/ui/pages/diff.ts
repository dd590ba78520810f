import { dirname } from "node:path";
import { blocksOf } from "../../../features/common/display.ts";
import { diffDecisions } from "../../../features/diff/mod.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { readSessions } from "../../../store/sessions.ts";
import type { Page } from "../layout.ts";
import type { Visit } from "../visit.ts";

const MOST_SUGGESTIONS = 300;

async function form(visit: Visit): Promise<Content> {
  const { runs } = await visit.library.list();
  const sessions = readSessions(visit.library.store).map(({ name }) => name);
  const folders = runs.flatMap(({ source }) => source ? dirname(source) : []);
  const names = [...new Set([...sessions, ...folders, ...runs.map(({ id }) => id)])].slice(
    0,
    MOST_SUGGESTIONS,
  );
  const shared = { list: "names", size: 32, required: true, placeholder: "a run, a session or a folder" };
  const fields = ["before", "after"].map((name) =>
    h("label", `${name} `, h("input", { name, value: visit.clean(visit.param(name)), ...shared }))
  );
  const suggestions = h(
    "datalist",
    { id: "names" },
    names.map((name) => h("option", { value: visit.clean(name) })),
  );
  return h("form.bar", fields, h("button", "Compare"), suggestions);
}

export async function diffPage(visit: Visit): Promise<Page> {
  const { library } = visit;
  const [before, after] = [visit.param("before"), visit.param("after")];
  const side = async (name: string) => Array.fromAsync(library.load(await library.select(name)));
  const diff = before && after &&
    await diffDecisions(await side(before), await side(after), { cwd: library.options.cwd });
  const content = [h("h1", "What changed?"), await form(visit), diff && visit.view(await blocksOf(diff))];
  return { title: "Diff", section: "Diff", content };
}
