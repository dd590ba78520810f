import { join } from "node:path";
import { messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { checkedOptions } from "../../model/option_check.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { type FixSource, openFix } from "../../fix/open_fix.ts";
import { typesFile } from "../../motif/skeleton.ts";
import { addFirings, type HintList, type HintTest } from "./firings.ts";
import skeleton from "./hint.ts.txt" with { type: "text" };
import { type ProjectOptions, storeFolder } from "../../store/project.ts";
import { type Created, createUserFolder, userNames } from "../../store/user_files.ts";
import { displayable } from "../common/display.ts";
import type { LoadOptions, Runs } from "../load/load.ts";
import { ISOLATION, LOAD, PROJECT } from "../common/option_types.ts";
import { streamRuns } from "../common/runs.ts";

/**
 * Writes a working hint to edit, in `.hindcast/hints/<name>/`.
 *
 * @example
 * ```ts
 * import { createHint } from "@hindcast/toolkit";
 *
 * console.log(createHint("after-error", { cwd: await Deno.makeTempDir() }).path);
 * ```
 */
export function createHint(name: string, options: ProjectOptions = {}): Created {
  options = checkedOptions(options, PROJECT);
  const files = { "hint.ts": skeleton.replace("$NAME", name), ...typesFile };
  const folder = createUserFolder(storeFolder(options), "hint", name, files);
  return displayable(
    { kind: "created", path: join(folder, "hint.ts"), next: `hint test ${name} last` },
    options,
  );
}

/**
 * Lists the hints in `.hindcast/hints/`.
 *
 * @example
 * ```ts
 * import { listHints } from "@hindcast/toolkit";
 *
 * for (const { name, text } of (await listHints()).hints) console.log(name, text);
 * ```
 */
export async function listHints(options: ProjectOptions = {}): Promise<HintList> {
  options = checkedOptions(options, PROJECT);
  const rows = await Promise.all(
    userNames(storeFolder(options), "hint").map(async (name) => {
      try {
        await using hint = await openFix(name, options, "hint");
        return withoutUndefined({ name, text: hint.info.hint, conditional: hint.info.conditional });
      } catch (error) {
        return { hint: name, message: messageOf(error) };
      }
    }),
  );
  const hints = rows.filter((row) => "name" in row);
  return displayable({ kind: "hints", hints, errors: rows.filter((row) => "message" in row) }, options);
}

/**
 * Shows where a hint would fire in runs of any format. It calls no model.
 *
 * @example
 * ```ts
 * import { testHint } from "@hindcast/toolkit";
 *
 * const run = [{ role: "user", content: "Delete everything." }, { role: "assistant", content: "Done." }];
 * const { firings } = await testHint(run, {
 *   name: "ask-first",
 *   when: (past) => /delete/i.test(past.last("user")?.text ?? ""),
 *   hint: "Ask before you delete anything.",
 * });
 * console.log(firings[0].step); // 1
 * ```
 */
export async function testHint(
  runs: Runs,
  hint: FixSource,
  options: LoadOptions & IsolationOptions = {},
): Promise<HintTest> {
  options = checkedOptions(options, { ...LOAD, ...ISOLATION });
  await using runner = await openFix(hint, options, "hint");
  const { name, hint: text } = runner.info;
  const test: HintTest = {
    kind: "hint-test",
    hint: name,
    text,
    runs: 0,
    replies: 0,
    firings: [],
    errors: [],
    skipped: [],
  };
  for await (const run of streamRuns(runs, options, test.skipped)) await addFirings(test, run, runner);
  return displayable(withoutUndefined(test), options);
}
