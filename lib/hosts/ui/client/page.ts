// What the page holds now.

export function one<Found extends Element = HTMLElement>(selector: string): Found | undefined {
  return document.querySelector<Found>(selector) ?? undefined;
}

export function all<Found extends Element = HTMLElement>(selector: string): Found[] {
  return [...document.querySelectorAll<Found>(selector)];
}

/** A link in a chart has no `href` of its own. */
export function targetOf(link: Element): URL {
  return new URL(link.getAttribute("href")!, location.href);
}

export function stepLines(): HTMLAnchorElement[] {
  return all("#steps a.hc-line");
}

/** What names a line's step whatever its number becomes. */
export function placeOf(line: Element): string {
  return line.parentElement!.id;
}

export function currentLine(): HTMLAnchorElement | undefined {
  return one("a.hc-line[aria-current]");
}

export function markLine(place: string | undefined): void {
  currentLine()?.removeAttribute("aria-current");
  stepLines().find((line) => placeOf(line) === place)?.setAttribute("aria-current", "true");
}

export function isInView(element: Element): boolean {
  const { top, bottom, height } = element.getBoundingClientRect();
  return height > 0 && bottom > 0 && top < innerHeight;
}

export function isAtEnd(): boolean {
  return scrollY + innerHeight >= document.documentElement.scrollHeight - 40;
}

/** With no text, it takes the notice away. */
export function tell(text = ""): void {
  Object.assign(one("#notice")!, { textContent: text, hidden: !text });
}
