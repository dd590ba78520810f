import { lastList, rowLinks } from "./lists.ts";
import { all, currentLine, one, placeOf, stepLines, targetOf } from "./page.ts";
import type { Reader } from "./reader.ts";

/** False at either end. */
export function move(by: number, reader: Reader): boolean {
  const lines = stepLines();
  if (lines.length) {
    const line = lines[lines.indexOf(currentLine()!) + by];
    if (line) reader.openStep(targetOf(line), placeOf(line));
    return Boolean(line);
  }
  const rows = [...rowLinks(), ...all("details.hc-step > summary")];
  const here = document.activeElement?.closest("tr, summary");
  const row = rows[rows.findIndex((row) => here?.contains(row)) + by];
  row?.focus();
  return Boolean(row);
}

export function controlFor(key: string): HTMLElement | undefined {
  return all("[data-key]").find((control) => control.dataset.key === key);
}

export function use(control: HTMLElement | undefined): void {
  if (control?.matches("a, button")) return control.click();
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
}

export function listenToKeys(reader: Reader): void {
  let pressed: Promise<unknown> = Promise.resolve();
  addEventListener("keydown", (event) => {
    const { key } = event;
    const target = event.target as HTMLElement;
    const isTyping = target.matches("input, select, textarea");
    if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.closest("form")?.requestSubmit();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === "Escape") return isTyping ? target.blur() : one("#step.chosen a.close")?.click();
    // A note in a review has no button of its own: it goes with the verdict, whose keys work again once it is left.
    if (key === "Enter" && target.matches("form:has(> button:disabled) input")) {
      event.preventDefault();
      return target.blur();
    }
    if (isTyping || ((key === "j" || key === "k") && move(key === "j" ? 1 : -1, reader))) return;
    if (key === "u") return location.assign(lastList().address);
    const control = controlFor(key);
    if (!control || (event.repeat && control.matches("button"))) return;
    event.preventDefault();
    // A key is meant for the step that was last asked for, which may not be here yet.
    pressed = pressed.then(() => reader.settled).then(() => use(controlFor(key)));
  });
}
