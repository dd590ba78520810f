import type { Progress } from "../../model/result.ts";
import type { Block } from "../../render/blocks.ts";
import { paced, progressText } from "../../render/progress.ts";
import type { ProjectOptions } from "../../store/project.ts";

export const DISPLAY = Symbol.for("Jupyter.display");
const BLOCKS = Symbol("blocks");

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
  return value;
}

/** Gives a result the view of its kind, which loads when the result is first shown. */
export function displayable<Kind extends string, Result extends { kind: Kind }>(
  result: Result,
  options: ProjectOptions,
  load: LoadViews<NoInfer<Result["kind"]>>,
): Result {
  const kind: Result["kind"] = result.kind;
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

/** An `onProgress` that keeps one bar up to date in a notebook, and does nothing elsewhere. */
export function notebookProgress(): (progress: Progress) => void {
  if (!inNotebook()) return () => {};
  const transient = { display_id: crypto.randomUUID() };
  let message = "display_data";
  return paced((progress) => {
    const data = { "text/plain": progressText(progress) };
    Deno.jupyter.broadcast(message, { data, metadata: {}, transient });
    message = "update_display_data";
  });
}
