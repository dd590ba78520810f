import { z } from "zod";
import { HindcastError, messageOf } from "../../model/error.ts";
import { asArray, asString, type JsonObject } from "../../model/json.ts";
import { readTextIfExists } from "../../store/files.ts";

/** A Jupyter notebook, format 4. Fields that are not named here are kept as they are. */
export interface Notebook extends JsonObject {
  cells: Cell[];
  metadata: { kernelspec?: { language?: string } };
}

export interface Cell extends JsonObject {
  cell_type: string;
  source: string | string[];
  outputs?: JsonObject[];
}

const schema = z.object({
  nbformat: z.literal(4),
  metadata: z.object({ kernelspec: z.object({ language: z.string().optional() }).optional() }),
  cells: z.array(z.object({
    cell_type: z.string(),
    source: z.union([z.string(), z.array(z.string())]),
    outputs: z.array(z.object({ output_type: z.string() })).optional(),
  })),
});

/** A notebook stores a text either whole or as a list of its lines. */
export function joined(text: unknown): string {
  return typeof text === "string" ? text : asArray(text).map(asString).join("");
}

export function readNotebook(path: string): Notebook {
  const text = readTextIfExists(path);
  if (text === undefined) throw new HindcastError(`${path}: no such file.`);
  let notebook: unknown;
  try {
    notebook = JSON.parse(text);
  } catch (error) {
    throw new HindcastError(`${path} is not a Jupyter notebook: ${messageOf(error)}`);
  }
  const issue = schema.safeParse(notebook).error?.issues[0];
  if (!issue) return notebook as Notebook;
  throw new HindcastError(
    `${path} is not a Jupyter notebook of format 4: ${issue.path.join(".")}: ${issue.message}`,
  );
}

/** Laid out as Jupyter does it, so that saving there changes little. */
export function notebookText(notebook: Notebook): string {
  return `${JSON.stringify(notebook, null, 1)}\n`;
}

/** A notebook for Deno's kernel, with no outputs yet. */
export function newNotebook(cells: [type: "markdown" | "code", source: string][]): Notebook {
  const kernelspec = { display_name: "Deno", language: "typescript", name: "deno" };
  return {
    cells: cells.map(([cell_type, source], at) => ({
      cell_type,
      id: `cell-${at + 1}`,
      metadata: {},
      source: source.split(/(?<=\n)/),
      ...cell_type === "code" && { execution_count: null, outputs: [] },
    })),
    metadata: { kernelspec },
    nbformat: 4,
    nbformat_minor: 5,
  };
}
