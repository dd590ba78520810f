import type { Member } from "../../catalog/member.ts";
import { HindcastError } from "../../model/error.ts";
import type { Redactor } from "../../redact/redact.ts";
import type { Block } from "../../render/blocks.ts";
import { cleanLine } from "../../render/clean.ts";
import { type Content, h, type Markup } from "../../render/html/markup.ts";
import type { HtmlOptions } from "../../render/html/render.ts";
import { addressWith, drawBlocks, FIELD, type Params } from "./draw.ts";
import type { Library } from "./library/library.ts";
import type { Answer, Details, Topic } from "./library/questions.ts";
import { ALL_RUNS, NotFound, type ServedRuns } from "./library/served_runs.ts";

/** These concern one request, and are in no link. */
const PASSING = { token: "", panel: "", at: "", from: "", size: "" };

/** There is no answer yet. The page is told when there is. */
class StillWorking extends Error {}

export function statusOf(error: unknown): 400 | 404 | 500 {
  return error instanceof NotFound ? 404 : error instanceof HindcastError ? 400 : 500;
}

/** One request, with what a page needs to answer it. */
export class PageRequest {
  status: 200 | ReturnType<typeof statusOf> = 200;
  /** Set if a newer answer than the page has is on its way. */
  isBehind = false;
  /** Taken before any work, so that a page never claims a state that it does not show. */
  readonly state: string;

  constructor(readonly library: Library, readonly runs: ServedRuns, readonly url: URL) {
    this.state = library.state;
  }

  get redact(): Redactor {
    return this.runs.set.project.redact;
  }

  /** The name of the runs that the page is about; empty for all. */
  get within(): string {
    return this.param("in") === ALL_RUNS ? "" : this.param("in");
  }

  /** Chooses the runs that a rate on this page counts. */
  get rated(): Params {
    return { in: this.within, [`${FIELD}replayed`]: this.runs.mixesReplays && "no" };
  }

  /** A query parameter; empty if it was not given. */
  param(name: string): string {
    return this.url.searchParams.get(name)?.trim() ?? "";
  }

  /** This page's address with some parameters changed. An empty one is dropped. */
  changed(changes: Params, path = this.url.pathname): string {
    return addressWith(path, { ...Object.fromEntries(this.url.searchParams), ...PASSING, ...changes });
  }

  /** Makes text from a run safe to put in a page's own markup. */
  clean(text: string): string {
    return cleanLine(text, { redact: this.redact });
  }

  view(blocks: Block[], options: Partial<HtmlOptions> = {}, scope: Params = { in: this.within }): Markup {
    return drawBlocks(this.runs, blocks, scope, options);
  }

  /** For what a page can do without at first. */
  askSoon<Name extends Topic>(topic: Name, ...details: Details<Name>): Promise<Answer<Name> | undefined> {
    return this.#ask(topic, details);
  }

  remarksOn(run: Member): Promise<Answer<"remarks"> | undefined> {
    return this.#ask("remarks", [run.key], run);
  }

  /** Call it within `part`. */
  async ask<Name extends Topic>(topic: Name, ...details: Details<Name>): Promise<Answer<Name>> {
    const answer = await this.#ask(topic, details);
    if (answer === undefined) throw new StillWorking("That is still being worked out. Try again soon.");
    return answer;
  }

  /** A part of a page that may fail or be late, while the rest, such as its form, is still there. */
  async part(draw: () => Promise<Content>): Promise<Content> {
    try {
      return await draw();
    } catch (error) {
      if (error instanceof StillWorking) {
        return h("p.working", "Working it out. This page will show it when it is ready.");
      }
      if (!(error instanceof HindcastError)) throw error;
      this.status = statusOf(error);
      return this.view([{ type: "callout", tone: "bad", text: error.message }]);
    }
  }

  async #ask<Name extends Topic>(topic: Name, details: unknown[], about?: Member) {
    const { value, isFresh } = await this.library.ask(this.runs, { topic, details }, about);
    this.isBehind ||= !isFresh;
    return value as Answer<Name> | undefined;
  }
}
