import { isObject } from "../../model/json.ts";
import type { Progress } from "../../model/result.ts";
import type { Block } from "../../render/blocks.ts";
import { paced, progressText } from "../../render/progress.ts";
import type { ProjectOptions } from "../../store/project.ts";

export const DISPLAY = Symbol.for("Jupyter.display");
const BLOCKS = Symbol("blocks");
const RESULT_MADE = "hindcast-result";
/** The methods that make a list of some of a list's items. */
const SELECTIONS = ["filter", "slice", "concat", "toSorted", "toReversed", "toSpliced"] as const;

/** Loads a feature's views: one for each `kind` of result. */
export type LoadViews<Kind extends string = string> = () => Promise<
  { views: Record<Kind, (result: never) => Block[]> }
>;

/** What a notebook shows for some blocks. The renderers load only now. */
export async function displayOf(
  blocks: Block[],
  options: ProjectOptions & { text?: boolean },
): Promise<Record<string, string>> {
  const [{ bundleOf }, { projectRedactor }] = await Promise.all([
    import("../../render/notebook_output.ts"),
    import("../../load/project.ts"),
  ]);
  return bundleOf(blocks, { redact: await projectRedactor(options), text: options.text });
}

/** Makes a value show itself as the last one of a notebook cell. `cwd` says whose secrets to remove. */
export function withView<Value extends object>(
  value: Value,
  { cwd }: ProjectOptions,
  view: () => Promise<Block[]>,
): Value {
  const display = async () => displayOf(await view(), { cwd });
  // `Reflect` does not throw on a run that the caller has frozen.
  Reflect.defineProperty(value, DISPLAY, { value: display, configurable: true });
  Reflect.defineProperty(value, BLOCKS, { value: view, configurable: true });
  if (inNotebook()) dispatchEvent(new Event(RESULT_MADE));
  return value;
}

/** Makes a list show itself, and so too whatever is filtered, sliced or sorted from it. `prepare` sees each of them. */
export function withListView<List extends unknown[]>(
  list: List,
  options: ProjectOptions,
  view: (items: List) => Promise<Block[]>,
  prepare?: (items: List) => void,
): List {
  prepare?.(list);
  for (const name of SELECTIONS) {
    const select = (...args: unknown[]) =>
      withListView(Reflect.apply(Array.prototype[name], list, args), options, view, prepare);
    Reflect.defineProperty(list, name, { value: select, configurable: true, writable: true });
  }
  return withView(list, options, () => view(list));
}

/** A result's rows, such as its hits or causes, would otherwise end a cell as raw objects, secrets and all. */
function withRowViews(result: object, options: ProjectOptions): void {
  for (const rows of Object.values(result)) {
    if (!Array.isArray(rows) || !isObject(rows[0]) || DISPLAY in rows) continue;
    withListView(rows, options, async (some) => {
      if (some.length && some.every((row) => BLOCKS in row)) {
        return (await Promise.all(some.map(blocksOf))).flat();
      }
      return (await import("../../render/rows.ts")).rowsView(some);
    });
  }
}

/** Gives a result the view of its kind, which loads when the result is first shown. */
export function displayable<Kind extends string, Result extends { kind: Kind }>(
  result: Result,
  options: ProjectOptions,
  load: LoadViews<NoInfer<Result["kind"]>>,
): Result {
  const kind: Result["kind"] = result.kind;
  if (inNotebook()) withRowViews(result, options);
  return withView(result, options, async () => (await load()).views[kind](result as never));
}

/** The view of a result, as its function gave it. A copy has lost it, and needs `show`. */
export function blocksOf(result: object): Promise<Block[]> {
  return Reflect.get(result, BLOCKS)();
}

export function inNotebook(): boolean {
  try {
    return Boolean(Deno.jupyter);
  } catch {
    // The getter throws anywhere else.
    return false;
  }
}

/** An `onProgress` that keeps one bar up to date in a notebook until the work ends, and does nothing elsewhere. */
export function notebookProgress(): (progress: Progress) => void {
  if (!inNotebook()) return () => {};
  const transient = { display_id: crypto.randomUUID() };
  let message = "display_data";
  const write = (text: string) => {
    Deno.jupyter.broadcast(message, { data: { "text/plain": text }, metadata: {}, transient });
    message = "update_display_data";
  };
  const erase = () => write("");
  return paced((progress) => {
    if (progress.done === progress.total) return message === "display_data" ? undefined : erase();
    write(progressText(progress));
    // Work can stop short of its total, or have none.
    addEventListener(RESULT_MADE, erase, { once: true });
  });
}
