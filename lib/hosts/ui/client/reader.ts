import { dropDraft, restoreDrafts } from "./drafts.ts";
import { markFound, showFound } from "./found.ts";
import { lastList } from "./lists.ts";
import { keepingPlace, morph } from "./morph.ts";
import { currentLine, isAtEnd, isInView, markLine, one, placeOf, stepLines, tell } from "./page.ts";

/** Fetches pages and shows them in place, one at a time and in the order in which they were asked for. */
export class Reader {
  #queue: Promise<unknown> = Promise.resolve();
  /** Counts what the user has asked for. An answer that has been overtaken is dropped. */
  #turn = 0;
  #isRefreshDue = false;

  /** Ends when all that has been asked for so far is shown. */
  get settled(): Promise<unknown> {
    return this.#queue;
  }

  /** Adds to a page what only the browser knows. */
  dress(): void {
    history.replaceState(null, "", one("main")!.dataset.address + location.hash);
    markLine(one("#step")?.dataset.place);
    restoreDrafts();
    one("a.back")?.setAttribute("href", lastList().address);
  }

  openStep(address: URL, place: string): void {
    const turn = ++this.#turn;
    history.replaceState(null, "", address);
    markLine(place);
    one("#step")!.classList.add("chosen");
    currentLine()?.scrollIntoView({ block: "nearest" });
    address.searchParams.set("panel", "1");
    address.searchParams.set("at", place);
    this.#inTurn(async () => {
      const page = turn === this.#turn && await this.#fetch(address);
      if (!page || turn !== this.#turn) return;
      one("#step")!.replaceWith(page.querySelector("#step")!);
      one("main")!.dataset.address = page.querySelector("main")!.dataset.address;
      this.dress();
      showFound();
    });
  }

  closeStep(address: string): void {
    this.#turn++;
    one("#step")!.classList.remove("chosen");
    one("main")!.dataset.address = address;
    this.dress();
  }

  /** Sends a form, then shows the page that it leads to, or else this one anew. */
  submit(form: HTMLFormElement, submitter: HTMLElement | null): void {
    const body = new URLSearchParams([...new FormData(form, submitter)] as string[][]);
    this.#turn++;
    this.#inTurn(async () => {
      // The second of two clicks finds its form gone.
      if (!form.isConnected) return;
      const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => {});
      if (!response) return tell("The server did not answer, so this was not saved.");
      if (response.type !== "opaqueredirect") return void await this.#pageIn(response);
      dropDraft(form);
      (document.activeElement as HTMLElement).blur();
      if (!form.dataset.then) return await this.#refresh();
      const page = await this.#fetch(form.dataset.then);
      if (!page) return;
      one("main")!.replaceChildren();
      this.#show(page);
      currentLine()?.scrollIntoView({ block: "center" });
    });
  }

  /** Shows the page as it is now, if the server's state is not the one that it was drawn in. */
  catchUp(state: string): void {
    if (this.#isRefreshDue || state === one("main")!.dataset.state) return;
    this.#isRefreshDue = true;
    this.#inTurn(() => {
      this.#isRefreshDue = false;
      return this.#refresh();
    });
  }

  #inTurn(work: () => Promise<void>): void {
    this.#queue = this.#queue.then(work).catch(reportError);
  }

  /** Whether the reader is at the end of a run that grows, and has not picked a step. */
  #isFollowing(): boolean {
    return Boolean(one("#step:not(.chosen, :focus-within)") && one("#steps[data-growing]")) && isAtEnd();
  }

  async #refresh(): Promise<void> {
    const [turn, address, lines] = [this.#turn, new URL(location.href), stepLines()];
    const place = one("#step")?.dataset.place;
    if (place && !this.#isFollowing()) address.searchParams.set("at", place);
    if (lines.length) {
      // The steps that are there stay, and more follow, until there are so many that the first must go.
      const seen = Math.max(0, lines.findIndex(isInView));
      const first = seen > 1200 ? seen - 400 : 0;
      address.searchParams.set("from", placeOf(lines[first]));
      address.searchParams.set("size", String(Math.max(lines.length, seen + 400) - first));
    }
    const page = await this.#fetch(address);
    if (turn !== this.#turn) return this.catchUp("");
    if (!page) return;
    const follows = this.#isFollowing() && scrollY > 0;
    keepingPlace(() => this.#show(page));
    if (follows) scrollTo(0, document.documentElement.scrollHeight);
  }

  #show(page: Document): void {
    document.title = page.title;
    for (const part of ["header", "main"]) morph(one(part)!, page.querySelector(part)!);
    this.dress();
  }

  async #fetch(address: URL | string): Promise<Document | undefined> {
    const response = await fetch(address).catch(() => tell("The server did not answer."));
    return response ? await this.#pageIn(response) : undefined;
  }

  /** A fault is told beside what is being read, and does not take its place. */
  async #pageIn(response: Response): Promise<Document | undefined> {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fault = page.querySelector("main") ? !one("#fault") && page.querySelector("#fault") : page.body;
    tell(fault ? fault.textContent : "");
    markFound(page);
    return fault ? undefined : page;
  }
}
