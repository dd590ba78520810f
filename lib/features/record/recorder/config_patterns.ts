import { join } from "node:path";
import { HindcastError, messageOf } from "../../../model/error.ts";
import { asObject } from "../../../model/json.ts";
import { readTextIfExists } from "../../../store/files.ts";

async function parsePatterns(text: string): Promise<RegExp[]> {
  // Named in full, since an agent that imports `record.ts` by its path has no import map of ours.
  // deno-lint-ignore no-import-prefix
  const { loadAll } = await import("npm:js-yaml@5.6.2");
  const sources = loadAll(text).flatMap((document) => asObject(document).secretPatterns ?? []);
  return sources.map((source) => new RegExp(String(source)));
}

/** The config's `secretPatterns`, if it has that key. Only then does the light export load a YAML parser. */
export function configPatterns(store: string): Promise<RegExp[]> | undefined {
  const path = join(store, "config.yaml");
  const text = readTextIfExists(path) ?? "";
  if (!/^(?![ \t]*#).*secretPatterns/m.test(text)) return undefined;
  return parsePatterns(text).catch((error) => {
    throw new HindcastError(`${path}: secretPatterns cannot be read: ${messageOf(error).split("\n")[0]}.`);
  });
}
