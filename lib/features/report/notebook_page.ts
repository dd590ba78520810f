import { marked } from "marked";
import { asObject, type JsonObject } from "../../model/json.ts";
import { cleanLine, cleanText, type Privacy } from "../../render/clean.ts";
import { type Content, h } from "../../render/html/markup.ts";
import { pageOf, styleOf } from "../../render/html/page.ts";
import { sanitised } from "../../render/html/sanitise.ts";
import { type Cell, joined, type Notebook } from "../notebook/file.ts";

/** False for `code` leaves out the cells' code. */
type PageOptions = Privacy & { code?: boolean };

const STYLE = `
.prose{font-size:15px;line-height:1.6;max-width:46em}.prose>*{margin:0 0 .7em}.prose>:last-child{margin:0}
.prose h2{margin-top:1.2em;font-size:20px;line-height:1.3;letter-spacing:-.01em}
.prose code{font-size:.88em}main>pre,.prose :is(code,pre){font-family:ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}.prose a[href]{color:light-dark(#1f6aa8,#7db8ea)}
main>pre,.prose pre{margin:0;padding:10px 14px;font-size:12.5px;white-space:pre-wrap;overflow-wrap:anywhere}
main>.source,.prose pre{border:1px solid #8884;border-radius:6px;background:#8881}
.output{overflow-x:auto}.prose{overflow-wrap:anywhere}img{max-width:100%}
.output>figure{margin:0}.output [class$=-swatch]{display:inline-flex;align-items:center;gap:5px;margin-right:14px}
`.replaceAll("\n", "");

function output({ data, text, ename, evalue }: JsonObject, privacy: Privacy): Content {
  const forms = asObject(data);
  const html = joined(forms["text/html"] ?? forms["image/svg+xml"]) ||
    marked(joined(forms["text/markdown"]), { async: false });
  // Only Hindcast's own displays mark which of their text came from a run.
  if (privacy.text === false && !html.includes('<div class="hc">')) {
    return h("pre", "An output was left out.");
  }
  if (html) return h("div.output", sanitised(html, privacy));
  const picture = ["image/png", "image/jpeg"].find((type) => type in forms);
  if (picture) {
    return h("div", h("img", { alt: "", src: `data:${picture};base64,${joined(forms[picture])}` }));
  }
  const plain = ename === undefined
    ? joined(text ?? forms["text/plain"])
    : `${joined(ename)}: ${joined(evalue)}`;
  // The kernel colours what it prints.
  // deno-lint-ignore no-control-regex
  return h("pre", cleanText(plain.replace(/\x1b\[[\d;]*m/g, ""), privacy));
}

function cellContent({ cell_type, source, outputs = [] }: Cell, options: PageOptions): Content {
  const text = joined(source);
  if (cell_type === "markdown") return h("div.prose", sanitised(marked(text, { async: false }), options));
  const code = options.code !== false && text.trim() !== "" && h("pre.source", cleanText(text, options));
  return [code, outputs.map((one) => output(one, options))];
}

/** A notebook's prose and saved outputs as a page of their own. */
export function notebookPage(title: string, { cells }: Notebook, options: PageOptions): string {
  const content = [styleOf(STYLE), cells.map((cell) => cellContent(cell, options))];
  return pageOf(cleanLine(title, options), content, options);
}
