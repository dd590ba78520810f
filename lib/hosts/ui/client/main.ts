import { saveDraft } from "./drafts.ts";
import { markFound, showFound } from "./found.ts";
import { listenToKeys } from "./keys.ts";
import { rememberList, returnToRow } from "./lists.ts";
import { currentLine, one, placeOf, stepLines, targetOf, tell } from "./page.ts";
import { Reader } from "./reader.ts";

export function listenToClicks(reader: Reader): void {
  const stepOf = ({ pathname, searchParams }: URL) =>
    [pathname, searchParams.get("run"), searchParams.get("step")].join();
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (link.closest("main")) rememberList(link);
    const target = targetOf(link);
    const line = stepLines().find((line) => stepOf(targetOf(line)) === stepOf(target));
    if (link.matches(".close")) reader.closeStep(target.href);
    else if (line) reader.openStep(target, placeOf(line));
    else return;
    event.preventDefault();
  });
}

export function listenToForms(reader: Reader): void {
  const formOf = ({ target }: Event) => (target as Element).closest("form");
  addEventListener("input", (event) => {
    if (formOf(event)?.matches("[data-draft]")) saveDraft(formOf(event)!);
  });
  addEventListener("change", (event) => {
    if ((event.target as Element).matches("form[data-instant] select")) formOf(event)!.requestSubmit();
  });
  addEventListener("submit", (event) => {
    if (formOf(event)!.method !== "post") return;
    event.preventDefault();
    reader.submit(formOf(event)!, event.submitter);
  });
}

/** A browser has six connections to a server, so a tab that is out of sight gives its own up. */
export function listenToServer(reader: Reader): void {
  let events: EventSource | undefined;
  const connect = () => {
    events?.close();
    if (document.hidden) return;
    const source = events = new EventSource("/events");
    source.onopen = () => tell();
    source.onmessage = ({ data }) => reader.catchUp(data);
    source.onerror = () =>
      tell(
        source.readyState === EventSource.CLOSED
          ? "The server has a new token. Open the address that it printed."
          : "The server has stopped, so this page is not kept up to date.",
      );
  };
  document.addEventListener("visibilitychange", connect);
  addEventListener("pageshow", ({ persisted }) => persisted && connect());
  addEventListener("beforeunload", () => events && (events.onerror = null));
  connect();
}

export function start(): void {
  const reader = new Reader();
  markFound(document);
  reader.dress();
  if (one("#step.chosen")) currentLine()?.scrollIntoView({ block: "center" });
  showFound();
  returnToRow();
  for (const listen of [listenToKeys, listenToClicks, listenToForms, listenToServer]) listen(reader);
}
