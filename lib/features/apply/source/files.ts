// The project's files that can hold a prompt.

import { execFileSync } from "node:child_process";
import { lstatSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { javascriptLiterals } from "./javascript.ts";
import { type Literal, withLineBreaks } from "./literal.ts";
import { pythonLiterals } from "./python.ts";
import { yamlLiterals } from "./yaml.ts";

const MOST_BYTES = 2_000_000;
const NOT_SOURCE = ["node_modules", ".hindcast", ".git", ".venv", "venv", "site-packages", "__pycache__"];

export interface SourceFile {
  /** From the project's root. */
  path: string;
  text: string;
  literals(): Literal[];
}

const wholeText = (
  source: string,
): Literal[] => [{ start: 0, end: source.length, style: "", write: withLineBreaks }];

export const KINDS_READ = "text, Python, JavaScript, TypeScript, JSON, YAML or TOML file";

const READERS: [RegExp, (source: string) => Literal[]][] = [
  [/^\.pyi?$/, pythonLiterals],
  [/^\.toml$/, (source) => pythonLiterals(source, true)],
  [/^\.([cm]?[jt]sx?|json[c5]?)$/, javascriptLiterals],
  [/^\.ya?ml$/, yamlLiterals],
  [
    /^\.(md[xc]?|markdown|txt|text|rst|xml|prompty?|j2|jinja2?|hbs|mustache|liquid|tm?pl|template)$/,
    wholeText,
  ],
];

/** Git knows which files are built or installed. Outside a repository, the usual folders are left out. */
async function projectPaths(root: string): Promise<string[]> {
  try {
    const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    const listed = execFileSync("git", args, {
      cwd: root,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: Infinity,
    });
    if (listed) return [...new Set(listed.split("\0"))];
  } catch {
    // No git, or no repository.
  }
  const { glob } = await import("tinyglobby");
  const ignore = NOT_SOURCE.map((folder) => `**/${folder}/**`);
  return await glob("**", { cwd: root, dot: true, ignore, followSymbolicLinks: false });
}

/** The BOM is kept, and bytes that are no UTF-8 refused, so that writing a file changes nothing but the edit. */
function textOf(path: string): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(path));
  } catch {
    return undefined;
  }
}

/** `unread` gets the files of a known kind that are too large, or not UTF-8. A link is never followed. */
export async function* sourceFiles(
  root: string,
  isWanted: (path: string) => boolean,
  unread: string[],
): AsyncGenerator<SourceFile> {
  for (const path of (await projectPaths(root)).sort()) {
    const [, read] = READERS.find(([extension]) => extension.test(extname(path).toLowerCase())) ?? [];
    if (!read || !isWanted(path) || path.split("/").some((folder) => NOT_SOURCE.includes(folder))) continue;
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stats?.isFile()) continue;
    const text = stats.size <= MOST_BYTES ? textOf(join(root, path)) : undefined;
    if (text === undefined) unread.push(path);
    else yield { path, text, literals: () => read(text) };
  }
}
