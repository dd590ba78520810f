// Moving through a list's rows, and coming back to the row that was left.

import { all, one } from "./page.ts";

/** A row is opened by its link to a step, or else by its first. */
export function rowLinks(): HTMLAnchorElement[] {
  return all("main tbody tr").flatMap((row) =>
    row.querySelector<HTMLAnchorElement>("a[href*='/steps/']") ?? row.querySelector("a[href]") ?? []
  ).filter((link) => link.checkVisibility()) as HTMLAnchorElement[];
}

export function lastList(): { address: string; row?: string; scrolled?: number } {
  return JSON.parse(sessionStorage.getItem("list") ?? '{"address":"/runs"}');
}

export function rememberList(link?: Element): void {
  if (!one("main[data-list]")) return;
  const list = {
    address: location.pathname + location.search,
    row: link?.getAttribute("href"),
    scrolled: scrollY,
  };
  sessionStorage.setItem("list", JSON.stringify(list));
}

export function returnToRow(): void {
  const { address, row, scrolled = 0 } = lastList();
  if (address !== location.pathname + location.search) return rememberList();
  const link = all("main tbody a").find((link) => link.getAttribute("href") === row);
  if (!link) return;
  scrollTo(0, scrolled);
  link.focus();
}
