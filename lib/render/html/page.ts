import { type Content, h, Markup } from "./markup.ts";
import { VIEW_STYLE } from "./style.ts";

const PAGE_STYLE = `
:root{color-scheme:light dark;--paper:light-dark(#fff,#15171c);background:var(--paper);color:light-dark(#1b1f27,#e3e6ec);
font:14px/1.5 system-ui,-apple-system,"Segoe UI",sans-serif}
body{margin:0}
main,footer{max-width:1000px;margin:0 auto;padding:28px 20px}
main{display:grid;grid-template-columns:minmax(0,1fr);gap:18px}
h1{margin:0;font-size:26px;line-height:1.2;font-weight:650;letter-spacing:-.02em;overflow-wrap:anywhere}
.runs{display:grid;grid-template-columns:minmax(0,1fr);gap:8px}
footer{font-size:12px;opacity:.66}
`.replaceAll("\n", "");

/** Whatever a page may come to hold, it runs no script and fetches nothing. */
const POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

export function styleOf(css: string): Markup {
  return h("style", new Markup(css));
}

export function documentOf(title: string, head: Content, body: Content): string {
  const fullHead = h(
    "head",
    h("meta", { charset: "utf-8" }),
    h("meta", { name: "viewport", content: "width=device-width,initial-scale=1" }),
    // Without an icon, a browser would ask the server for one.
    h("link", { rel: "icon", href: "data:," }),
    h("title", title),
    styleOf(PAGE_STYLE + VIEW_STYLE),
    head,
  );
  return `<!doctype html>\n${h("html", { lang: "en" }, fullHead, h("body", body)).html}\n`;
}

/** A page that stands alone. `title` must be clean already. */
export function pageOf(title: string, content: Content, { text }: { text?: boolean }): string {
  const removed = text === false
    ? "Prompts and outputs were left out, and names that may quote them were replaced."
    : "Recognised secrets were removed.";
  const policy = h("meta", { "http-equiv": "Content-Security-Policy", content: POLICY });
  return documentOf(title, policy, [h("main", content), h("footer", `Made with Hindcast. ${removed}`)]);
}
