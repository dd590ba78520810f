import { type Content, h, type Markup } from "../../render/html/markup.ts";

/** `key` is the key that follows it. */
export function link(href: string, text: Content, key?: string): Markup {
  return h("a", { href, "data-key": key }, text);
}

/** An option is its value, or its value and its label. */
export function choice(name: string, chosen: string, options: (string | string[])[]): Markup {
  const items = options.map((option) => {
    const [value, label = value] = [option].flat();
    return h("option", { value, selected: value === chosen }, label);
  });
  return h("select", { name, "aria-label": name }, items);
}

/** A table whose cells are markup, for lists that link to other pages. */
export function list(columns: [title: Content, className?: string][], rows: Content[][]): Markup {
  const row = (tag: string, cells: Content[]) =>
    h("tr", cells.map((cell, at) => h(`${tag}.${columns[at][1] ?? "hc-keep"}`, cell)));
  const stacks = columns.at(-1)?.[1] === "hc-prose" ? ".hc-stacks" : "";
  const head = h("thead", row("th", columns.map(([title]) => title)));
  return h(
    "div.hc",
    h("div.hc-scroll", h(`table.list${stacks}`, head, h("tbody", rows.map((cells) => row("td", cells))))),
  );
}

/** A part of a page that is fetched again whenever the answer at `probe` is no longer `version`. */
export function live(probe: string, version: string, content: Content): Markup {
  return h("div", { "data-live": probe, "data-version": version }, content);
}

export function emptyState(sentence: string, command: string): Markup {
  return h("p.dim", `${sentence} `, h("code", `hindcast ${command}`));
}
