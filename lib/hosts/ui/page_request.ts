import type { Redactor } from "../../redact/redact.ts";
import type { Block, StepLink } from "../../render/blocks.ts";
import { cleanLine } from "../../render/clean.ts";
import type { Markup } from "../../render/html/markup.ts";
import { type HtmlOptions, renderHtml } from "../../render/html/render.ts";
import { addressOf, type ServedRuns } from "./served_runs.ts";

export function pathOf(...segments: (string | number)[]): string {
  return segments.map((segment) => `/${encodeURIComponent(String(segment).toWellFormed())}`).join("");
}

/** One request, with what a page needs to answer it. */
export class PageRequest {
  /** A page keeps the address by which it was opened in the links to its own run, as that grows. */
  shown?: { id: string; address: string };

  constructor(readonly runs: ServedRuns, readonly url: URL) {}

  get redact(): Redactor {
    return this.runs.set.project.redact;
  }

  /** The path of a run by its id among the served runs. */
  runPath(id: string): string {
    const member = id === this.shown?.id ? undefined : this.runs.withId(id);
    return pathOf("runs", member ? addressOf(member) : id === this.shown?.id ? this.shown.address : id);
  }

  readonly stepPath = ({ trajectory, step }: StepLink): string => `${this.runPath(trajectory)}/steps/${step}`;

  /** A query parameter; empty if it was not given. */
  param(name: string): string {
    return this.url.searchParams.get(name)?.trim() ?? "";
  }

  /** This page's address with some parameters changed. An empty one is dropped. */
  changed(changes: Record<string, string | number>, path = this.url.pathname): string {
    const params = Object.entries({ ...Object.fromEntries(this.url.searchParams), panel: "", ...changes });
    const query = new URLSearchParams(
      params.filter(([, value]) => value !== "").map(([name, value]) => [name, String(value)]),
    );
    return query.size ? `${path}?${query}` : path;
  }

  /** Makes text from a run safe to put in a page's own markup. */
  clean(text: string): string {
    return cleanLine(text, { redact: this.redact });
  }

  view(blocks: Block[], options: Partial<HtmlOptions> = {}): Markup {
    return renderHtml(blocks, { redact: this.redact, href: this.stepPath, ...options });
  }
}
