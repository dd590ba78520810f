// `deno pack` leaves deno.json out of its tarball, so the name and the version are repeated here.

export const PACKAGE_NAME = "@hindcast/toolkit";
export const VERSION = "0.1.0";

/** How the running copy was installed: `source` is a clone or a plain web server, `packed` the tarball. */
export function installation(): { kind: "jsr" | "packed" | "source"; root: URL } {
  const root = new URL("../../", import.meta.url);
  if (root.protocol === "file:") return { kind: import.meta.url.endsWith(".js") ? "packed" : "source", root };
  const { origin } = new URL(Deno.env.get("JSR_URL") ?? "https://jsr.io");
  return { kind: root.origin === origin ? "jsr" : "source", root };
}

/** The specifier by which another Deno process finds an entry of the running copy. */
export function entrySpecifier(entry: "mod" | "cli" | "signals"): string {
  const { kind, root } = installation();
  if (kind === "jsr") return `jsr:${PACKAGE_NAME}@${VERSION}${entry === "mod" ? "" : `/${entry}`}`;
  return new URL(`${entry}.${kind === "packed" ? "js" : "ts"}`, root).href;
}
