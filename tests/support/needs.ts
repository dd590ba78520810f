import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { root } from "./cli.ts";

/** The folder of real logs and provider exchanges, which is not part of the repository. */
export const shared = Deno.env.get("HINDCAST_TEST_DATA") ?? join(root, "..", "shared");

/** A Python with the packages of `.ci/requirements/`. */
export const python = Deno.env.get("HINDCAST_TEST_PYTHON");

export function onPath(program) {
  return (Deno.env.get("PATH") ?? "").split(delimiter).map((folder) => join(folder, program)).find(
    existsSync,
  );
}

const available = {
  shared: () => existsSync(join(shared, "corpus")),
  // Leave to mount a small disk of one's own, in a private namespace.
  mounts: () =>
    onPath("unshare") !== undefined &&
    new Deno.Command("unshare", { args: ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"] }).outputSync()
      .success,
  python: () => python !== undefined,
  spark: () => python !== undefined && existsSync(join(python, "..", "spark-submit")),
  // Set where the tests may download more than the lock file's packages.
  packages: () => Deno.env.has("HINDCAST_TEST_ALL"),
};

/**
 * A test that needs more than Deno: `shared`, `python`, `spark`, `packages`, `mounts` or programs on the PATH. It is skipped
 * visibly where one is missing, except under HINDCAST_TEST_ALL, as in CI, where it runs and fails.
 */
export function testNeeding(needs, name, fn) {
  const missing = [needs].flat().filter((need) => !(available[need]?.() ?? onPath(need)));
  const ignore = missing.length > 0 && !Deno.env.has("HINDCAST_TEST_ALL");
  Deno.test({ name: ignore ? `${name} (needs ${missing.join(", ")})` : name, ignore, fn });
}
