import { count, groupDigits } from "../../model/text.ts";
import { dateTime } from "../../render/format.ts";
import { type Attributes, type Content, h, type Markup } from "../../render/html/markup.ts";
import { sessionNames } from "../../store/sessions.ts";
import { ALL_RUNS, type ServedRuns } from "./library/served_runs.ts";
import type { PageRequest } from "./page_request.ts";

export const PAGE_SIZE = 100;

/** `key` is the key that follows it. */
export function link(href: string, text: Content, key?: string): Markup {
  return h("a", { href, "data-key": key }, text);
}

/** A number that leads to the runs behind it, if there are any. */
export function countLink(amount: number, href: string): Markup {
  return amount ? h("a.hc-count", { href }, groupDigits(amount)) : h("span.dim", "0");
}

export function button(text: string, attributes: Attributes, key?: string): Markup {
  return h(
    "button",
    { ...attributes, "data-key": key },
    text,
    key && [" ", h("kbd", { "aria-hidden": "true" }, key)],
  );
}

export function hidden(values: Record<string, string | undefined>): Content {
  return Object.entries(values).map(([name, value]) => value && h("input", { type: "hidden", name, value }));
}

/** An option is its value, or its value and its label. */
export function choice(name: string, chosen: string, options: (string | string[])[], label = name): Markup {
  const items = options.map((option) => {
    const [value, label = value] = [option].flat();
    return h("option", { value, selected: value === chosen }, label);
  });
  return h("select", { name, "aria-label": label }, items);
}

/** A form that is sent as soon as one of its choices changes. */
export function instantForm(action: string, ...fields: Content[]): Markup {
  return h("form.bar", { action, "data-instant": true }, fields);
}

export type ListColumn = [title: Content, className?: string];

/** A table whose cells are markup, for lists that link to other pages. Rows with `ids` keep them as the list changes. */
export function list(columns: ListColumn[], rows: Content[][], ids: string[] = []): Markup {
  const row = (tag: string, cells: Content[], id?: string) =>
    h("tr", { id }, cells.map((cell, at) => h(`${tag}.${columns[at][1] ?? "hc-keep"}`, cell)));
  const stacks = columns.some(([, kind]) => kind === "hc-prose" || kind === "hc-cut") ? ".hc-stacks" : "";
  const head = h("thead", row("th", columns.map(([title]) => title)));
  const body = h("tbody", rows.map((cells, at) => row("td", cells, ids[at])));
  return h("div.hc", h("div.hc-scroll", h(`table.list${stacks}`, head, body)));
}

export function pageNumber(request: PageRequest, name = "page"): number {
  return Math.max(1, parseInt(request.param(name)) || 1);
}

/** The items of the page that was asked for, and links to the others. `isPartial` says that more items follow. */
export function paged<Item>(
  items: Item[],
  request: PageRequest,
  { size = PAGE_SIZE, name = "page", isPartial = false, anchor = "" } = {},
): [shown: Item[], pager: Content] {
  const pages = Math.max(1, Math.ceil(items.length / size));
  const page = Math.min(pages, pageNumber(request, name));
  const to = (page: number, text: string, key?: string) =>
    link(request.changed({ [name]: page }) + anchor, text, name === "page" ? key : undefined);
  const pager = pages > 1 && h(
    "nav.bar",
    { "aria-label": "Pages" },
    h("span.dim", `Page ${groupDigits(page)}${isPartial ? "" : ` of ${groupDigits(pages)}`}`),
    page > 2 && to(1, "First"),
    page > 1 && to(page - 1, "Previous", "k"),
    page < pages && to(page + 1, "Next", "j"),
    page < pages - 1 && !isPartial && to(pages, "Last"),
  );
  return [items.slice((page - 1) * size, page * size), pager];
}

export function emptyState(sentence: string, command: string): Markup {
  return h("p.dim", `${sentence} `, h("code", `hindcast ${command}`));
}

/** Each start of a suite among the runs, the newest first. */
export function suiteStarts(runs: ServedRuns): [id: string, label: string][] {
  return runs.kept("suites", () => {
    const tries = runs.set.members.filter((run) => run.own("metadata")?.eval !== undefined);
    return [...Map.groupBy(tries, (run) => String(run.own("metadata")!.eval))]
      .sort(([, [a]], [, [b]]) => (b.own("start") ?? 0) - (a.own("start") ?? 0))
      .map(([id, own]) => [
        id,
        `${own[0].own("metadata")!.suite ?? id}, ${dateTime(own[0].own("start"))}, ${
          count(own.length, "run")
        }`,
      ]);
  });
}

/** Chooses the runs that a page is about, where there is a choice. */
export function scopeChoice(request: PageRequest, within = request.within): Content {
  const sessions = sessionNames(request.runs.set.project.store).map((name) => [name, `session ${name}`]);
  const options = [[ALL_RUNS, "all runs"], ...suiteStarts(request.runs), ...sessions];
  if (within && !options.some(([name]) => name === within)) options.push([within, within]);
  return options.length > 1 &&
    choice("in", within, options.map((option) => option.map((text) => request.clean(text))), "Which runs");
}

/** The fields that runs can be grouped by. */
export function groupingFields({ runs }: PageRequest): string[] {
  return runs.kept("fields", () => {
    const distinct = new Set(runs.set.members.map((run) => run.own("metadata")));
    const names = new Set(distinct.values().flatMap((metadata) => Object.keys(metadata ?? {})));
    return [...names.add("model")].sort().slice(0, 50);
  });
}

/** A page's title, with its controls beside it. */
export function titleBar(title: Content, ...controls: Content[]): Markup {
  return h("div.title", h("h1", title), controls);
}

/** A few headline numbers, as a view has them. One that is false or undefined is left out. */
export function figures(values: Record<string, Content>): Markup {
  const items = Object.entries(values).map(([label, value]) =>
    value && h("div", h("dt", label), h("dd", value))
  );
  return h("div.hc", h("dl.hc-figures", items));
}
