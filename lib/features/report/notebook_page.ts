import { asObject, type JsonObject } from "../../model/json.ts";
import { runArgument } from "../../model/run_name.ts";
import { count } from "../../model/text.ts";
import { cleanLine, cleanText, type Privacy } from "../../render/clean.ts";
import { newHighlighter } from "../../render/html/highlight.ts";
import { type Content, h, htmlOf, Markup } from "../../render/html/markup.ts";
import { pageOf, styleOf } from "../../render/html/page.ts";
import { sanitised } from "../../render/html/sanitise.ts";
import { MARKED } from "../../render/notebook_output.ts";
import { isProgressText } from "../../render/progress.ts";
import { type Cell, joined, type Notebook } from "../notebook/file.ts";
import { imageNamed, pictureIn, proseHtml, slugOf } from "./notebook_prose.ts";

interface PageOptions extends Privacy {
  /** False leaves out the cells' code. */
  code?: boolean;
  /** The notebook's folder, where its images are. */
  folder: string;
}

const STYLE = `
.prose{font-size:15px;line-height:1.6;max-width:46em}.prose>*{margin:0 0 .7em}.prose>:last-child{margin:0}
.prose h2{margin-top:1.2em;font-size:20px;line-height:1.3;letter-spacing:-.01em}
.prose code{font-size:.88em}main>pre,.prose :is(code,pre){font-family:ui-monospace,Menlo,Consolas,"DejaVu Sans Mono",monospace}.prose a[href]{color:light-dark(#1f6aa8,#7db8ea)}
main>pre,.prose pre{margin:0;padding:10px 14px;font-size:12.5px;white-space:pre-wrap;overflow-wrap:anywhere}
main>pre:not(.hc-source){max-height:460px;overflow:auto}
main>.hc-source,.prose pre{border:1px solid #8884;border-radius:6px;background:#8881}
.output{overflow-x:auto}.prose{overflow-wrap:anywhere}img,.output svg{max-width:100%;height:auto}
.prose table{border-collapse:collapse;display:block;overflow-x:auto}.prose :is(th,td){padding:4px 12px;border:1px solid #8884}
.prose li:has(>input){list-style:none}.prose blockquote{padding-left:14px;border-left:3px solid #8884}
math[display=block]{overflow-x:auto;padding:4px 0}
.output>figure{margin:0}.output [class$=-swatch]{display:inline-flex;align-items:center;gap:5px;margin-right:14px}
`.replaceAll("\n", "");

/** Only Hindcast's own displays mark which of their text came from a run. */
function marksItsQuotes(html: string): boolean {
  return new RegExp(`^<div class="hc-cell [^"]*" ${MARKED}>`).test(html);
}

function output({ data, text, ename, evalue }: JsonObject, prefix: string, options: PageOptions): Content {
  const forms = asObject(data);
  const html = joined(forms["text/html"] ?? forms["image/svg+xml"]) ||
    proseHtml(joined(forms["text/markdown"] ?? forms["text/latex"]));
  const picture = html ? undefined : pictureIn(forms, options);
  const plain = ename === undefined
    ? joined(text ?? forms["text/plain"])
    : `${joined(ename)}: ${joined(evalue)}`;
  if (!html && !picture && (!plain.trim() || (data && isProgressText(plain)))) return false;
  if (options.text === false && !marksItsQuotes(html)) {
    const isOld = html.includes('class="hc-cell') && !html.includes('class="hc-own"');
    return h("pre", `An output was left out.${isOld ? " Run its cell again to show it without text." : ""}`);
  }
  if (html) return h("div.output", sanitised(html, { ...options, prefix }));
  if (picture) return h("div", h("img", { alt: "", src: picture }));
  // The kernel colours what it prints.
  // deno-lint-ignore no-control-regex
  return h("pre", cleanText(plain.replace(/\x1b\[[\d;]*m/g, ""), options));
}

function cellContent(
  { cell_type, source, attachments, outputs = [] }: Cell,
  at: number,
  options: PageOptions,
  highlight: ReturnType<typeof newHighlighter>,
): Content {
  const text = joined(source);
  if (cell_type === "markdown") {
    const image = (name: string) => imageNamed(name, attachments, options.folder, options);
    return h(
      "div.prose",
      sanitised(proseHtml(options.redact(text)), { ...options, prefix: `c${at}-`, image }),
    );
  }
  const code = options.code !== false && text.trim() !== "" &&
    h("pre.hc-source", highlight(cleanText(text, options), "typescript"));
  return [code, outputs.map((one, place) => output(one, `c${at}o${place}-`, options))];
}

/** A link leads to its target in its own cell, else to the first on the page. With none, it is text. */
function withLinksResolved(html: string): string {
  const nameOf = (id: string) => slugOf(id.replace(/^c\d+(o\d+)?-/, ""));
  const ids = new Set(html.matchAll(/ id="([^"]+)"/g).map((match) => match[1]));
  const firstNamed = new Map([...ids].reverse().map((id) => [nameOf(id), id]));
  return html.replace(/(<a\b[^>]*) href="#([^"]*)"/g, (_link, opening: string, id: string) => {
    const target = ids.has(id) ? id : firstNamed.get(nameOf(id));
    return target ? `${opening} href="#${target}"` : opening;
  });
}

/** A notebook's prose and saved outputs as a page of their own. */
export function notebookPage(title: string, { cells }: Notebook, options: PageOptions): string {
  const highlight = newHighlighter();
  const html = withLinksResolved(htmlOf(cells.map((cell, at) => cellContent(cell, at, options, highlight))));
  return pageOf(cleanLine(title, options), [styleOf(STYLE), new Markup(html)], options);
}

/** What a reader of the page would otherwise miss in silence. */
export function notebookWarnings({ cells }: Notebook, path: string): string[] {
  const code = cells.filter(({ cell_type, source }) => cell_type === "code" && joined(source).trim());
  const unrun =
    code.filter(({ outputs = [], execution_count }) => outputs.length === 0 && !execution_count).length;
  if (unrun === 0) return [];
  const what = unrun === code.length
    ? "This notebook has never been run, so the report has no results."
    : `The report lacks the results of ${count(unrun, "cell")} that did not run.`;
  return [`${what} Run it first: hindcast notebook run ${runArgument({ id: path })}`];
}
