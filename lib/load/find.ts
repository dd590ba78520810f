import { dirname } from "node:path";
import { messageOf } from "../model/error.ts";
import type { Skipped } from "../model/result.ts";
import {
  clineBundles,
  copilotCliBundles,
  cursorBundles,
  databaseBundles,
  openCodeBundles,
  qwenCodeBundles,
} from "./bundles/agents.ts";
import { atifBundles } from "./bundles/atif.ts";
import { claudeCodeBundles } from "./bundles/claude_code.ts";
import { codexBundles } from "./bundles/codex.ts";
import { geminiCliBundles } from "./bundles/gemini_cli.ts";
import { openHandsBundles } from "./bundles/openhands.ts";
import { prefixOf } from "./folder.ts";
import type { Bundle, Folder } from "./format.ts";
import { disk, type Tree } from "./tree.ts";

/** Each gives the runs whose main file is in a folder, and that span more files. Those parts do not load alone. */
const finders: ((folder: Folder, tree: Tree) => Bundle[])[] = [
  claudeCodeBundles,
  geminiCliBundles,
  atifBundles,
  openHandsBundles,
  databaseBundles,
  qwenCodeBundles,
  clineBundles,
  copilotCliBundles,
  cursorBundles,
  openCodeBundles,
];

function bundlesIn(folder: Folder, tree: Tree): Bundle[] {
  return finders.flatMap((find) => find(folder, tree));
}

/** Every file below a folder, each as the main file of a bundle or as a part of one. */
export function findInFolder(root: string, skipped: Skipped[], tree = disk): Bundle[] {
  const files: string[] = [];
  const bundles: Bundle[] = [];
  const visited = new Set<string>();
  const covered = new Set<string>();
  const visit = (path: string) => {
    if (covered.has(path)) return;
    try {
      const real = tree.realPath(path);
      if (visited.has(real)) return;
      visited.add(real);
      const folder = tree.list(path);
      for (const bundle of bundlesIn(folder, tree)) {
        bundles.push(bundle);
        for (const inner of bundle.covers ?? []) covered.add(inner);
      }
      const prefix = prefixOf(path);
      for (const name of folder.files) if (!covered.has(prefix + name)) files.push(prefix + name);
      for (const name of folder.folders) visit(prefix + name);
    } catch (error) {
      skipped.push({ source: path, reason: messageOf(error) });
    }
  };
  visit(root);
  return assemble(files, bundles, tree);
}

/** The given files, each with the parts that lie beside it. A part of another file is not listed itself. */
export function findWithParts(files: string[], tree = disk): Bundle[] {
  const folders = new Set(files.map((file) => dirname(file)));
  const bundles = [...folders].flatMap((folder) => {
    try {
      return bundlesIn(tree.list(folder), tree);
    } catch {
      // A file can be readable in a folder that cannot be listed.
      return [];
    }
  });
  const named = new Set(files);
  const covered = new Set(bundles.flatMap(({ main, covers = [] }) => named.has(main) ? covers : []));
  const isCovered = (path: string): boolean =>
    path !== dirname(path) && (covered.has(path) || isCovered(dirname(path)));
  return assemble(covered.size ? files.filter((file) => !isCovered(file)) : files, bundles, tree);
}

function assemble(files: string[], bundles: Bundle[], tree: Tree): Bundle[] {
  const wanted = new Set(files);
  // Codex's parts lie in other folders, so they are found from all the files at once.
  const used = [...bundles, ...codexBundles(files, tree)].filter(({ main }) => wanted.has(main));
  const byMain = new Map(used.map((bundle) => [bundle.main, bundle]));
  const parts = new Set(used.flatMap((bundle) => bundle.parts));
  return [...wanted].filter((file) => !parts.has(file)).map((main) =>
    byMain.get(main) ?? { main, parts: [] }
  );
}
