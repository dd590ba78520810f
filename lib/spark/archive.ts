// All that a module needs to run on a machine with no network: its imports, their packages and users' motifs.

import { zipSync } from "fflate";
import { readFileSync } from "node:fs";
import { basename, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { HindcastError } from "../model/error.ts";
import { installation } from "../model/release.ts";
import { denoCommand } from "../store/places.ts";
import { filesBelow, type UserFile } from "../store/user_files.ts";
import { userFolderInArchive } from "./executor.ts";

/** Types, sources and docs, which are most of a package. */
const NEVER_RUN = /\.([cm]?ts|map|md)$/;
/** Deno adds this line to what it has downloaded, and JSON cannot have it. */
const CACHE_NOTE = /\n\/\/ denoCacheMetadata=.*$/;

type Files = Record<string, Uint8Array>;

/** What `deno info --json` says. */
interface Graph {
  modules: { specifier: string; local?: string; npmPackage?: string }[];
  npmPackages: Record<string, { name: string; version: string; dependencies: string[]; localPath: string }>;
}

async function graphOf(entry: string, signal: AbortSignal): Promise<Graph> {
  const { root } = installation();
  const cwd = root.protocol === "file:" ? fileURLToPath(root) : undefined;
  const command = new Deno.Command(denoCommand(), {
    args: ["info", "--json", entry],
    cwd,
    signal,
    env: { NO_COLOR: "1" },
  });
  const { success, stdout, stderr } = await command.output();
  const text = new TextDecoder().decode(success ? stdout : stderr);
  if (!success) throw new HindcastError(`Hindcast could not gather its code for the executors: ${text}`);
  return JSON.parse(text);
}

function addFolder(files: Files, place: string, folder: string, isWanted = (_name: string) => true): void {
  for (const path of filesBelow(folder)) {
    const name = relative(folder, path).replaceAll(sep, "/");
    if (isWanted(name)) files[`${place}/${name}`] = readFileSync(path);
  }
}

/** As npm lays them out: a second version of a package lies inside the one that needs it. */
function addPackages(files: Files, { npmPackages }: Graph, direct: string[]): void {
  const placed = new Map<string, string>();
  const wanted = direct.map((id) => ({ id, above: [""] }));
  for (const { id, above } of wanted) {
    const { name, dependencies, localPath } = npmPackages[id];
    const places = above.map((folder) => `${folder}node_modules/${name}`);
    const seen = places.map((place) => placed.get(place)).find(Boolean);
    if (seen === id) continue;
    const place = seen ? places[0] : places.at(-1)!;
    placed.set(place, id);
    addFolder(files, place, localPath, (file) => !NEVER_RUN.test(file));
    for (const id of dependencies) wanted.push({ id, above: [`${place}/`, ...seen ? above : [""]] });
  }
}

/** Where one of Hindcast's modules lies in an archive. */
export function pathInArchive(module: string): string {
  return decodeURI(module.slice(installation().root.href.length));
}

export async function archiveOf(
  entry: string,
  userFiles: readonly UserFile[],
  signal: AbortSignal,
): Promise<Uint8Array> {
  const graph = await graphOf(entry, signal);
  const files: Files = {};
  const addText = (name: string, text: string) => files[name] = new TextEncoder().encode(text);
  for (const { specifier, local } of graph.modules) {
    if (local) addText(pathInArchive(specifier), readFileSync(local, "utf8").replace(CACHE_NOTE, ""));
  }
  const direct = [...new Set(graph.modules.flatMap(({ npmPackage }) => npmPackage ?? []))];
  addPackages(files, graph, direct);
  const versions = direct.map((id) => graph.npmPackages[id]).map(({ name, version }) => [name, version]);
  addText("package.json", JSON.stringify({ type: "module", dependencies: Object.fromEntries(versions) }));
  addText(
    "deno.json",
    JSON.stringify({ nodeModulesDir: "manual", lock: false, unstable: ["lazy-dynamic-imports"] }),
  );
  for (const [place, { path, folder }] of userFiles.entries()) {
    if (folder) addFolder(files, userFolderInArchive(place), folder);
    else files[`${userFolderInArchive(place)}/${basename(path)}`] = readFileSync(path);
  }
  return zipSync(files, { level: 0 });
}
