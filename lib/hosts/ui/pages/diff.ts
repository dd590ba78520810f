import { dirname } from "node:path";
import { views } from "../../../features/diff/view/views.ts";
import type { Block } from "../../../render/blocks.ts";
import { spansOf } from "../../../render/spans.ts";
import * as block from "../../../render/build.ts";
import { type Content, h } from "../../../render/html/markup.ts";
import { sessionNames } from "../../../store/sessions.ts";
import { countLink, link, suiteStarts } from "../controls.ts";
import { addressWith, pathOf } from "../draw.ts";
import type { Page } from "../layout.ts";
import { addressOf } from "../library/served_runs.ts";
import type { PageRequest } from "../page_request.ts";

const MOST_SUGGESTIONS = 300;

function form(request: PageRequest): Content {
  const { members, project } = request.runs.set;
  const sources = new Set(members.map(({ source }) => source));
  const names = new Set([
    ...sessionNames(project.store),
    ...suiteStarts(request.runs).map(([id]) => id),
    ...sources.values().flatMap((source) => source ? [dirname(source)] : []),
    ...members.slice(0, MOST_SUGGESTIONS).map(({ id }) => id),
  ]);
  const shared = { list: "names", size: 32, required: true, placeholder: "a run, a session or a folder" };
  const fields = ["before", "after"].map((name) =>
    h("label", `${name} `, h("input", { name, value: request.clean(request.param(name)), ...shared }))
  );
  const options = [...names].slice(0, MOST_SUGGESTIONS).map((name) =>
    h("option", { value: request.clean(name) })
  );
  return h(
    "form.bar",
    { action: "/diff" },
    fields,
    h("button", "Compare"),
    h("datalist", { id: "names" }, options),
  );
}

/** What is missing may be just what changed, so a verdict on the rest gives no all-clear. */
function ofAPart(verdict: Block): Block {
  if (verdict.type !== "callout" || verdict.only !== "page" || verdict.tone !== "good") return verdict;
  return block.remark(
    `Among the runs that are here: ${spansOf(verdict.text).map(({ text }) => text).join("")}`,
  );
}

async function comparison(names: [string, string], request: PageRequest): Promise<Content> {
  const sides = await Array.fromAsync(names, (name) => request.runs.select(name));
  const diff = await request.ask("diff", ...names);
  const blocks = diff.kind === "run-diff" ? views["run-diff"](diff) : views["set-diff"](diff);
  const warnings = sides.flatMap(({ skipped }) => skipped).filter(({ source }) => names.includes(source))
    .map(({ source, reason }) => block.callout("warn", `Only a part of ${source} is compared: ${reason}`));
  const [[old], [now]] = sides.map(({ members }) => members);
  const links = diff.kind === "run-diff"
    ? link(
      addressWith(pathOf("runs", addressOf(now), "beside"), { with: addressOf(old) }),
      "Read them side by side",
    )
    : sides.map(({ members }, at) =>
      h(
        "span",
        at ? "Runs after: " : "Runs before: ",
        countLink(members.length, addressWith("/runs", { in: names[at] })),
      )
    );
  return [
    h("div.bar", links),
    request.view(warnings.length ? [...warnings, ...blocks.map(ofAPart)] : blocks),
  ];
}

export async function diffPage(request: PageRequest): Promise<Page> {
  const [before, after] = [request.param("before"), request.param("after")];
  const diff = before && after && await request.part(() => comparison([before, after], request));
  return {
    title: "Diff",
    section: "Diff",
    isList: true,
    content: [h("h1", "What changed?"), form(request), diff],
  };
}
