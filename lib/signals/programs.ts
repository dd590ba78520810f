import { wordSet } from "./text.ts";
import type { ActionKind, Invocation } from "./types.ts";

const VIEWERS = wordSet("cat head tail less more nl bat sed awk grep egrep rg open type Get-Content");
const LOOKERS = wordSet(`
  ls find fd tree wc pwd which whereis whoami file stat du df diff cmp sort uniq cut tr jq od xxd hexdump strings
  ps pgrep printenv date uname id test [ [[ cd pushd popd echo printf true false export set source . clear : done fi
  for while find_file search_dir search_file goto scroll_up scroll_down`);
const WRITERS = wordSet(`
  rm rmdir mv cp mkdir touch tee chmod chown ln patch apply_patch applypatch truncate unzip tar edit create insert`);
const TEST_RUNNERS = wordSet(`
  pytest py.test unittest tox nox jest vitest mocha ava rspec phpunit ctest nosetests playwright cypress`);
const BUILD_TOOLS = wordSet(`
  npm pnpm yarn bun deno go cargo make mvn mvnw gradle gradlew dotnet mix swift rake just mise task bazel
  django django-admin manage.py setup.py`);
const TEST_SCRIPT = /^(?:run[_-]?)?tests?\.(?:sh|py)$|^run[_-]?tests$|\/test$|^doctest$/;
const INTERPRETERS = /^(?:python[\d.]*|node|bash|sh|ruby|tsx)$/;
const PACKAGE_MANAGERS = wordSet("pip pip3 uv apt apt-get apk brew conda npm pnpm yarn cargo gem go poetry");
const GIT_READS = wordSet("status diff log show blame grep ls-files rev-parse branch remote describe reflog");
const TEST_PATH =
  /(?:^|[\\/])(?:(?:tests?|__tests__|specs?)[\\/]|(?:run_?)?tests?(?:_[^\\/]*)?\.\w+$)|[._-](?:test|spec)s?\.\w+$|[a-zA-Z]Tests?\.\w+$/;
const SCRATCH_PATH =
  /(?:^|[/_-])(?:repro|reproduce|reproduction|scratch)(?:[\d/_.-]|$)|^(?:\.?\/)?(?:debug|verify|check|te?mp)[\d_-][^/]*$|^\/?tmp\/|\.(?:orig|rej|bak|tmp)$/i;

/**
 * Whether a path names a test, by the customs of the common languages.
 *
 * @example
 * ```ts
 * import { isTestPath } from "@hindcast/toolkit/signals";
 *
 * console.log(isTestPath("src/sum_test.go")); // true
 * ```
 */
export function isTestPath(path: string): boolean {
  return TEST_PATH.test(path.slice(-200));
}

/** Whether a path is named as files are that one makes for a moment: to reproduce, to debug or as a backup. */
export function isScratchPath(path: string): boolean {
  return SCRATCH_PATH.test(path.slice(-200));
}

/** Git's subcommand and what follows it. */
export function gitArgs({ program, args }: Invocation): string[] {
  if (program !== "git") return [];
  let first = 0;
  while (args[first]?.startsWith("-")) first += /^-[Cc]$/.test(args[first]) ? 2 : 1;
  return args.slice(first);
}

function runsTests({ program, args }: Invocation): boolean {
  if (TEST_RUNNERS.has(program) || TEST_SCRIPT.test(program)) return true;
  if (BUILD_TOOLS.has(program)) {
    return args.slice(0, 3).some((arg) => /^(?:tests?|nextest)(?:$|[:-])/.test(arg));
  }
  return INTERPRETERS.test(program) &&
    args.slice(0, 2).some((arg) => /^(?:--|.*\/)?test$/.test(arg) || isTestPath(arg));
}

function editsInPlace({ program, args }: Invocation): boolean {
  return (program === "sed" || program === "perl") &&
    args.some((arg) => /^-[a-z]{0,3}i|^--in-place/.test(arg));
}

export function kindOfProgram(invocation: Invocation): ActionKind {
  const { program, args, outputs } = invocation;
  if (runsTests(invocation)) return "test";
  if (WRITERS.has(program) || editsInPlace(invocation)) return "write";
  if (program === "sleep" || program === "wait" || program === "watch") return "wait";
  if (program === "submit") return "finish";
  if (program === "git") return GIT_READS.has(gitArgs(invocation)[0]) ? "read" : "write";
  if (
    PACKAGE_MANAGERS.has(program) &&
    args.slice(0, 2).some((arg) => /^(?:(?:un)?install|add|remove)$/.test(arg))
  ) {
    return "write";
  }
  if (VIEWERS.has(program) || LOOKERS.has(program)) return outputs.length ? "write" : "read";
  return "run";
}

/** The file of code that a program runs, as in `python repro.py` and `./check.sh`. */
export function scriptRun({ program, args }: Invocation): string | undefined {
  const takesScript = INTERPRETERS.test(program) || TEST_RUNNERS.has(program);
  const script = takesScript ? args.find((arg) => arg[0] !== "-") : program;
  return script && /^[\w./-]{1,200}\.[a-z]{1,4}$/.test(script) ? script : undefined;
}

/** The arguments that look like files. */
function fileArgs({ program, args }: Invocation): string[] {
  const operands = args.filter((arg) => arg && arg[0] !== "-" && arg[0] !== "<");
  const takesScript = /^(?:sed|awk|perl|e?grep|rg)$/.test(program);
  return operands.slice(takesScript ? 1 : 0).filter((arg) => /[./]/.test(arg) && !/[\s*$|]/.test(arg));
}

export function filesRead(invocation: Invocation): string[] {
  return VIEWERS.has(invocation.program) && !editsInPlace(invocation) ? fileArgs(invocation) : [];
}

export function filesWritten(invocation: Invocation): string[] {
  const { program, outputs } = invocation;
  if (program === "cp" || program === "mv") return fileArgs(invocation).slice(-1);
  const writesArgs = /^(?:tee|touch|create)$/.test(program) || editsInPlace(invocation);
  return writesArgs ? [...fileArgs(invocation), ...outputs] : outputs;
}
