import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";
import { HindcastError } from "../../model/error.ts";
import { asObject } from "../../model/json.ts";
import { entrySpecifier, installation, PACKAGE_NAME } from "../../model/release.ts";
import { readTextIfExists } from "../../store/files.ts";

/** Without this, a `package.json` in the folder would make Deno look for Hindcast's packages in `node_modules`. */
const NEW_CONFIG = '{\n  "nodeModulesDir": "none"\n}\n';

/** The packages that a copy imports by their bare names. */
async function importsOf({ kind, root }: ReturnType<typeof installation>): Promise<object> {
  if (kind === "source") {
    return (await import("../../../deno.json", { with: { type: "json" } })).default.imports;
  }
  const { dependencies } = JSON.parse(readFileSync(new URL("package.json", root), "utf8"));
  return Object.fromEntries(
    Object.entries(dependencies).map(([name, range]) => [name, `npm:${name}@${range}`]),
  );
}

/** The settings that make the package's name mean the copy that is running. */
async function mappings(): Promise<[path: string[], value: unknown][]> {
  const copy = installation();
  const entries: [string[], string][] = [
    [["imports", PACKAGE_NAME], entrySpecifier("mod")],
    [["imports", `${PACKAGE_NAME}/signals`], entrySpecifier("signals")],
  ];
  // The kernel reads no config but the notebook's, so the package's own imports have to be there too.
  return copy.kind === "jsr" ? entries : [...entries, [["scopes", copy.root.href], await importsOf(copy)]];
}

/** The folder's Deno config with Hindcast mapped in it. Entries and comments that are there already stay. */
export async function configFor(folder: string): Promise<{ path: string; text: string }> {
  const path = ["deno.json", "deno.jsonc"].map((name) => join(folder, name)).find(existsSync) ??
    join(folder, "deno.json");
  const text = readTextIfExists(path) ?? NEW_CONFIG;
  const errors: ParseError[] = [];
  const config = asObject(parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }));
  if (PACKAGE_NAME in asObject(config.imports) || config.name === PACKAGE_NAME) return { path, text };
  if (errors.length > 0 || "importMap" in config) {
    const fault = errors.length
      ? `line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`
      : "it names an import map";
    throw new HindcastError(
      `Hindcast cannot be added to ${path}: ${fault}. Put the notebook in a folder of its own with --out.`,
    );
  }
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  const edited = (await mappings()).reduce(
    (json, [keys, value]) => applyEdits(json, modify(json, keys, value, { formattingOptions })),
    text,
  );
  return { path, text: edited };
}
