import process from "node:process";

/** The start of a text's SHA-256, in hex. A command that hashes nothing is spared loading `node:crypto`. */
export function digestOf(text: string, length: number): string {
  return process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, length);
}
