// What has been typed into a form and not saved stays for as long as the tab does.

import { all } from "./page.ts";

export function draftFields(form: HTMLFormElement): (HTMLInputElement | HTMLSelectElement)[] {
  return [...form.querySelectorAll<HTMLInputElement>("input:not([type=hidden]), select")];
}

export function saveDraft(form: HTMLFormElement): void {
  const values = Object.fromEntries(draftFields(form).map(({ name, value }) => [name, value]));
  sessionStorage.setItem(`draft ${form.id}`, JSON.stringify(values));
}

export function dropDraft(form: HTMLFormElement): void {
  sessionStorage.removeItem(`draft ${form.id}`);
  form.reset();
}

export function restoreDrafts(): void {
  for (const form of all<HTMLFormElement>("form[data-draft]")) {
    const draft: Record<string, string> = JSON.parse(sessionStorage.getItem(`draft ${form.id}`) ?? "{}");
    for (
      const field of draftFields(form).filter(({ name, value }) => name in draft && draft[name] !== value)
    ) {
      field.value = draft[field.name];
      form.closest("details")?.setAttribute("open", "");
    }
  }
}
