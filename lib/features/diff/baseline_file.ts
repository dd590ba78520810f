import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { peekString } from "../../load/peek.ts";
import { HindcastError, messageOf } from "../../model/error.ts";
import { asObject } from "../../model/json.ts";
import { readTextIfExists, writeAtomically } from "../../store/files.ts";
import { ensureFolder, type ProjectOptions, storeFolder } from "../../store/project.ts";
import { isName } from "../../store/user_files.ts";
import { type Baseline, BASELINE_FORMAT, BASELINE_VERSION } from "./side.ts";

/** The mark comes first, unless a formatter has sorted the keys. */
const PEEKED_BYTES = 256 * 1024;

export function isBaseline(value: unknown): value is Baseline {
  return asObject(value).format === BASELINE_FORMAT;
}

async function parseBaseline(text: string, path: string): Promise<Baseline> {
  const damaged = (why: string) =>
    new HindcastError(
      `${path}: the baseline is damaged (${why}). Save it again with: hindcast baseline save`,
    );
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw damaged(/^<{7}/m.test(text) ? "it holds a merge conflict" : messageOf(error));
  }
  if (Number(asObject(value).version) > BASELINE_VERSION) {
    throw new HindcastError(`${path}: the baseline is newer than this Hindcast reads; upgrade it.`);
  }
  const { baselineSchema } = await import("./baseline_schema.ts");
  const { data, error } = baselineSchema.safeParse(value);
  if (error) throw damaged(`${error.issues[0].path.join(".")}: ${error.issues[0].message}`);
  return data;
}

/** The baseline that a path or a saved name stands for, if it stands for one. */
export async function findBaseline(source: string, options: ProjectOptions): Promise<Baseline | undefined> {
  const paths = [resolve(options.cwd ?? ".", source)];
  if (isName(source)) paths.push(join(storeFolder(options), "baselines", `${source}.json`));
  const path = paths.find(existsSync);
  // Peeking into a pipe would eat the start of a log.
  if (!path || !statSync(path).isFile() || peekString(path, "format", PEEKED_BYTES) !== BASELINE_FORMAT) {
    return;
  }
  return await parseBaseline(readTextIfExists(path) ?? "", path);
}

export function baselinePath(
  { name = "main", out, cwd }: ProjectOptions & { name?: string; out?: string },
): string {
  if (out !== undefined) return resolve(cwd ?? ".", out);
  if (!isName(name)) {
    throw new HindcastError(`"${name}" cannot name a baseline: use letters, digits, - and _.`);
  }
  return join(ensureFolder(storeFolder({ cwd }), "baselines"), `${name}.json`);
}

/** Each item of a list is one line, so that the file reads well in a pull request. */
function linesOf(fields: object, indent = ""): string {
  const lines = Object.entries(fields).map(([key, value]) => {
    const items = Array.isArray(value) &&
      value.map((item) => `${indent}    ${JSON.stringify(item)}`).join(",\n");
    const text = items
      ? `[\n${items}\n${indent}  ]`
      : key === "precedent"
      ? linesOf(value, "  ")
      : JSON.stringify(value);
    return `${indent}  "${key}": ${text}`;
  });
  return `{\n${lines.join(",\n")}\n${indent}}`;
}

export function writeBaseline(path: string, baseline: Baseline): void {
  mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, `${linesOf(baseline)}\n`, 0o644);
}
