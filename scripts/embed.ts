// Copies the texts that the package writes out into JSON modules, since JSR refuses imports of text.

const root = new URL("../", import.meta.url);

const SKILLS = ["hindcast", "hindcast-remediate", "hindcast-autopilot", "hindcast-instrument"];
const TYPES = ["lib/model/motif.ts", "lib/model/trajectory.ts", "lib/signals/types.ts"];

const read = (path: string) => Deno.readTextFileSync(new URL(path, root));

/** The content of each module, by its path. A text is kept as lines, so that its changes can be read and merged. */
export function embedded(): Record<string, unknown> {
  return {
    "lib/features/setup/skills.embedded.json": Object.fromEntries(
      SKILLS.map((name) => [name, read(`skills/${name}/SKILL.md`).split("\n")]),
    ),
    "lib/spark/launcher.embedded.json": read("lib/spark/hindcast_launcher.py").split("\n"),
    "lib/motif/types.embedded.json": TYPES.map(read).join("").replace(/^import [^;]+;\s/gm, "").split("\n"),
  };
}

if (import.meta.main) {
  for (const [path, content] of Object.entries(embedded())) {
    Deno.writeTextFileSync(new URL(path, root), `${JSON.stringify(content, null, 2)}\n`);
  }
}
