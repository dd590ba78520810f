import { dirname, join } from "node:path";

export const asLines = (values) => values.map((value) => JSON.stringify(value)).join("\n");

/** A temporary folder holding `files`, removed at the end of its `using` block. */
export function tempFolder(files = {}) {
  const path = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "hindcast-" }));
  // Marks the top of a project, so that no `.hindcast/` above it is found.
  Deno.mkdirSync(join(path, ".git"));
  const write = (name, content) => {
    const file = join(path, name);
    Deno.mkdirSync(dirname(file), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    const data = isRaw ? content : JSON.stringify(content);
    Deno.writeFileSync(file, typeof data === "string" ? new TextEncoder().encode(data) : data);
    return file;
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return {
    path,
    write,
    at: (...names) => join(path, ...names),
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}
