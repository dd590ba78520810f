import { installation, VERSION } from "../../model/release.ts";

/** The folders whose code decides what the catalog holds. A feature with a shared job belongs here. */
const DECIDING = [
  "lib/load/",
  "lib/model/",
  "lib/wire/",
  "lib/store/run_file/",
  "lib/stats/",
  "lib/isolate/",
  "lib/motif/",
  "lib/redact/",
  "lib/signals/",
  "lib/catalog/",
  "lib/features/common/",
  "lib/features/diff/",
  "lib/features/explain/",
  "lib/features/export/",
  "lib/features/extract/",
  "lib/features/mine/",
  "lib/features/session/",
  "lib/features/stats/",
  "lib/features/trace/",
  "lib/features/trends/",
  "motifs/",
];

function lastChange(folder: URL): number {
  let last = 0;
  for (const { name, isDirectory } of Deno.readDirSync(folder)) {
    const time = isDirectory
      ? lastChange(new URL(`${name}/`, folder))
      : Deno.statSync(new URL(name, folder)).mtime?.getTime();
    last = Math.max(last, time ?? 0);
  }
  return last;
}

/** Changes whenever the code does. A release changes only with its version, but a checkout with every edit. */
export function codeStamp(): string {
  const release = `${VERSION} ${import.meta.resolve("@pydantic/genai-prices")}`;
  try {
    const { root } = installation();
    return `${release} ${Math.max(...DECIDING.map((folder) => lastChange(new URL(folder, root))))}`;
  } catch {
    // From a registry the files are URLs, and a script may lack read permission.
    return release;
  }
}
