import { join } from "node:path";
import { type FixSource, openFix } from "../../fix/open_fix.ts";
import type { IsolationOptions } from "../../isolate/sandbox.ts";
import { messageOf } from "../../model/error.ts";
import { withoutUndefined } from "../../model/json.ts";
import { typeFiles } from "../../motif/skeleton.ts";
import { storeFolder } from "../../store/project.ts";
import { type Created, createUserFolder, userNames } from "../../store/user_files.ts";
import { displayable } from "../common/display.ts";
import { type LoadOptions, loadOptions, type Runs } from "../common/load_options.ts";
import { isolationOptions } from "../common/motif_options.ts";
import { checkOptions } from "../common/options.ts";
import { streamRuns } from "../common/runs.ts";
import { addFirings, type HintList, type HintTest } from "./firings.ts";
import { hintCode } from "./template.ts";

const views = () => import("./view.ts");

/** Writes a working hint to edit, in `.hindcast/hints/<name>/`. */
export function createHint(name: string): Created {
  const files = { "hint.ts": hintCode(name), ...typeFiles() };
  const folder = createUserFolder(storeFolder(), "hint", name, files);
  const path = join(folder, "hint.ts");
  return displayable({ kind: "created", path, next: `hint test ${name} last` }, {}, views);
}

/** Lists the hints in `.hindcast/hints/`. */
export async function listHints(): Promise<HintList> {
  const rows = await Promise.all(
    userNames(storeFolder(), "hint").map(async (name) => {
      try {
        await using hint = await openFix(name, {}, "hint");
        return withoutUndefined({ name, text: hint.info.hint, conditional: hint.info.conditional });
      } catch (error) {
        return { hint: name, message: messageOf(error) };
      }
    }),
  );
  const hints = rows.filter((row) => "name" in row);
  return displayable({ kind: "hints", hints, errors: rows.filter((row) => "message" in row) }, {}, views);
}

export const testHintOptions = loadOptions.extend(isolationOptions.shape);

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
  options = checkOptions(options, testHintOptions);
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
  return displayable(withoutUndefined(test), options, views);
}
