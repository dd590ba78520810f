import { existsSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { HindcastError } from "../../model/error.ts";
import { firstNames } from "../../render/format.ts";
import { writeUserFile } from "../../store/files.ts";
import { isExtract } from "../../store/parts.ts";
import { storeFolder } from "../../store/project.ts";
import type { ChosenFix } from "./chosen_fix.ts";
import type { ApplyOptions } from "./options.ts";
import { ChangeFinder } from "./find_change.ts";
import { sourceFiles } from "./source/files.ts";
import { withEdits } from "./source_edit.ts";
import type { SourcePatch } from "./types.ts";

/** The files, folders and lines that the search keeps to. */
function scopeOf(root: string, given: string[], cwd = ".") {
  const places = given.map((text) => {
    const [, name, line] = /^(.*?)(?::(\d+))?$/s.exec(text)!;
    const path = relative(root, resolve(cwd, name)).replaceAll(sep, "/");
    if (path.startsWith("../") || !existsSync(join(root, path))) {
      throw new HindcastError(`There is no ${name} in the project at ${root}.`);
    }
    return { path, line: line && Number(line) };
  });
  return (file: string, line?: number) =>
    !places.length ||
    places.some((place) =>
      (!place.path || `${file}/`.startsWith(`${place.path}/`)) &&
      (!place.line || !line || place.line === line)
    );
}

export async function patchSource(
  { id, fix, isBest }: ChosenFix,
  options: ApplyOptions,
): Promise<SourcePatch> {
  const root = dirname(storeFolder(options));
  const scope = [options.in ?? []].flat();
  const isInScope = scopeOf(root, scope, options.cwd);
  const always = fix.conditional
    ? "the fix applies only at some steps, and the source would apply it at all"
    : undefined;
  const finders = fix.changes.map((change) => new ChangeFinder(change, always));
  const unread: string[] = [];
  // The files that `extract` wrote are copies, which the agent does not read unless the user says so.
  const isSource = (path: string) => isInScope(path) && (scope.length > 0 || !isExtract(join(root, path)));
  for await (const file of sourceFiles(root, isSource, unread)) {
    for (const finder of finders) finder.lookIn(file, (line) => isInScope(file.path, line));
  }
  const results = finders.map((finder) => finder.result());
  const files = [...Map.groupBy(results.flatMap(({ edits }) => edits), ({ file }) => file)].map(
    ([file, edits]) => {
      const edited = withEdits(file.text, edits.map(({ start, end, text }) => ({ start, end, text })));
      if (edited !== undefined) return { ...file, edited };
      throw new HindcastError(`Two edits of ${fix.name} overlap in ${file.path}. Make them by hand.`);
    },
  );
  const isWhole = results.every(({ placed }) => placed.status !== "manual");
  const written = options.write && isWhole ? files : [];
  for (const { path, edited } of written) writeUserFile(join(root, path), edited);
  const patchOptions = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return {
    kind: "patch",
    experiment: id,
    fix: fix.name,
    isBest,
    in: scope,
    changes: results.map(({ placed }) => placed),
    patch: files.map(({ path, text, edited }) =>
      createTwoFilesPatch(`a/${path}`, `b/${path}`, text, edited, undefined, undefined, patchOptions)
    ).join(""),
    written: written.map(({ path }) => path),
    notes: [
      fix.verdict !== "improved" && `${fix.name} was not shown to work.`,
      options.write && !isWhole && "Nothing was written, since only the whole fix was proved.",
      !isWhole && unread.length > 0 && `Not searched, as over 2 MB or not UTF-8: ${firstNames(unread, 5)}.`,
    ].filter((note) => typeof note === "string"),
  };
}
