/** The pages work without this. It adds the keyboard, steps that open in place, and live updates. */
export const UI_SCRIPT = String.raw`
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const lineOf = (path) => all("a.hc-line").find((line) => line.pathname === path);
// A link in a chart has no pathname of its own.
const addressOf = (link) => new URL(link.getAttribute("href"), location);

async function fetchPage(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

function markCurrent() {
  one(".hc-line[aria-current]")?.removeAttribute("aria-current");
  const line = lineOf(location.pathname) ?? lineOf(one("#step")?.dataset.path);
  line?.setAttribute("aria-current", "true");
  return line;
}

async function openStep(url) {
  history.replaceState(null, "", url);
  markCurrent().scrollIntoView({ block: "nearest" });
  const panel = new URL(url);
  panel.searchParams.set("panel", "");
  const page = await fetchPage(panel).catch(() => location.reload());
  // An answer that a later key press has overtaken is dropped.
  if (page && location.href === url) one("#step").replaceWith(page.querySelector("#step"));
}

function move(key) {
  const rowLinks = all("main tbody tr").map((row) => row.querySelector("a[href]"));
  const items = one("#step") ? all("a.hc-line") : rowLinks.filter((link) => link?.checkVisibility());
  const current = one(".hc-line[aria-current]") ?? document.activeElement;
  const next = items[items.indexOf(current) + (key === "j" ? 1 : -1)];
  if (next?.matches(".hc-line")) openStep(next.href);
  else next?.focus();
  return next;
}

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || !lineOf(addressOf(link).pathname)) return;
  event.preventDefault();
  openStep(addressOf(link).href);
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.target.matches("input, select")) return;
  if ((event.key === "j" || event.key === "k") && move(event.key)) return;
  const control = all("[data-key]").find((element) => element.dataset.key === event.key);
  if (!control) return;
  event.preventDefault();
  if (control.matches("a")) control.click();
  else control.focus();
});

addEventListener("change", (event) => {
  if (event.target.matches("form[data-instant] select")) event.target.form.requestSubmit();
});

async function watch() {
  const part = one("[data-live]");
  if (!part) return;
  try {
    if (!document.hidden && await (await fetch(part.dataset.live)).text() !== part.dataset.version) {
      const wasAtEnd = scrollY > 0 && scrollY + innerHeight >= document.body.scrollHeight - 40;
      part.replaceWith((await fetchPage(location.href)).querySelector("[data-live]"));
      markCurrent();
      if (wasAtEnd) scrollTo(0, document.body.scrollHeight);
    }
  } catch {
    // The server may be restarting; the next round tries again.
  }
  setTimeout(watch, 1000);
}

const current = markCurrent();
if (one("#step.chosen")) current?.scrollIntoView({ block: "center" });
setTimeout(watch, 1000);
`;
