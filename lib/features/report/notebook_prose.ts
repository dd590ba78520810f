// A notebook's Markdown as Jupyter shows it: with maths, pictures, and headings that links can name.

import { Buffer } from "node:buffer";
import { readFileSync } from "node:fs";
import { extname, resolve } from "node:path";
import { unescape as unescaped } from "node:querystring";
import { renderToString } from "katex";
import { Marked, type TokenizerAndRendererExtension } from "marked";
import { statOf } from "../../load/folder.ts";
import { asObject, type JsonObject } from "../../model/json.ts";
import type { Privacy } from "../../render/clean.ts";
import { htmlOf } from "../../render/html/markup.ts";
import { joined } from "../notebook/file.ts";

const IMAGE_TYPES: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".svg": "image/svg+xml",
};

/** Equal for a heading and for a link to it, whether that is written as for Jupyter or as for GitHub. */
export function slugOf(name: string): string {
  return unescaped(name).toLowerCase().replace(/&\w+;/g, "").replace(/[^\p{L}\p{N}\s-]/gu, "").trim().replace(
    /[\s-]+/g,
    "-",
  );
}

/** As in Pandoc, no space lies inside the dollars and no digit follows them, so that prices are not maths. */
const MATHS =
  /^(?:\$\$([^]+?)\$\$|(\\begin\{([a-z]+\*?)\}[^]+?\\end\{\3\})|\$(?!\s)((?:[^$\\\n]|\\.)+)(?<![\s(])\$(?!\d))/;

const maths: TokenizerAndRendererExtension = {
  name: "maths",
  level: "inline",
  start: (text) => /\$|\\begin\{/.exec(text)?.index,
  tokenizer(text) {
    const [raw, display, environment, , inline] = MATHS.exec(text) ?? [];
    return raw
      ? { type: "maths", raw, tex: display ?? environment ?? inline, displayMode: !inline }
      : undefined;
  },
  // Browsers draw MathML themselves, so the page needs no fonts.
  renderer: ({ tex, displayMode }) =>
    renderToString(tex, { displayMode, output: "mathml", throwOnError: false, strict: false }),
};

const parser = new Marked({
  extensions: [maths],
  renderer: {
    heading({ tokens, depth, text }) {
      return `<h${depth} id="${htmlOf(slugOf(text))}">${this.parser.parseInline(tokens)}</h${depth}>`;
    },
  },
});

export function proseHtml(markdown: string): string {
  return parser.parse(markdown, { async: false });
}

function dataAddress(type: string, bytes: Buffer, { redact }: Privacy): string {
  const clean = type === "image/svg+xml" ? Buffer.from(redact(bytes.toString())) : bytes;
  return `data:${type};base64,${clean.toString("base64")}`;
}

/** The picture among the forms of an output or an attachment. */
export function pictureIn(forms: JsonObject, privacy: Privacy): string | undefined {
  const type = Object.values(IMAGE_TYPES).find((type) => type in forms);
  if (!type) return undefined;
  const saved = joined(forms[type]);
  return dataAddress(type, Buffer.from(saved, saved.includes("<") ? "utf8" : "base64"), privacy);
}

/** An image that is attached to the cell, or in a file that is named from the notebook's folder. */
export function imageNamed(
  name: string,
  attachments: unknown,
  folder: string,
  privacy: Privacy,
): string | undefined {
  const [, svg] = /^data:image\/svg\+xml;base64,(.*)/s.exec(name) ?? [];
  if (svg) return pictureIn({ "image/svg+xml": svg }, privacy);
  const file = unescaped(name);
  if (file.startsWith("attachment:")) {
    return pictureIn(asObject(asObject(attachments)[file.slice("attachment:".length)]), privacy);
  }
  const [path, type] = [resolve(folder, file), IMAGE_TYPES[extname(file).toLowerCase()]];
  return type && statOf(path)?.isFile ? dataAddress(type, readFileSync(path), privacy) : undefined;
}
