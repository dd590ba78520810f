import type { StepRef } from "../../model/trajectory.ts";
import type { Redactor } from "../../redact/redact.ts";
import type { Block } from "../../render/blocks.ts";
import { cleanLine } from "../../render/clean.ts";
import type { Markup } from "../../render/html/markup.ts";
import { type HtmlOptions, renderHtml } from "../../render/html/render.ts";
import type { Library } from "./library.ts";

export function pathOf(...segments: (string | number)[]): string {
  return segments.map((segment) => `/${encodeURIComponent(String(segment).toWellFormed())}`).join("");
}

export function stepPath({ trajectory, step }: StepRef): string {
  return pathOf("runs", trajectory, "steps", step);
}

/** One request, with what a page needs to answer it. */
export class Visit {
  constructor(readonly library: Library, readonly url: URL, readonly redact: Redactor) {}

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
    return renderHtml(blocks, { redact: this.redact, href: stepPath, ...options });
  }
}
