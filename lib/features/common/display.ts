import type { Progress } from "../../model/result.ts";
import { isTrajectory } from "../../model/steps.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { paced, progressText } from "../../render/progress.ts";

export const DISPLAY = Symbol.for("Jupyter.display");

/** What a notebook shows for a value. The renderers load only now. */
export async function displayOf(
  value: unknown,
  options: ProjectOptions & { text?: boolean } = {},
): Promise<Record<string, string>> {
  const [{ bundleOf }, { markedRuns }, { projectRedactor }] = await Promise.all([
    import("../../render/notebook_output.ts"),
    import("../report/show.ts"),
    import("../../load/project_redactor.ts"),
  ]);
  // A list of runs shows as a table, which needs no scan.
  const shown = Array.isArray(value) && value.every(isTrajectory) ? value : await markedRuns(value, options);
  return bundleOf(shown, { redact: await projectRedactor(options), text: options.text });
}

/** Makes a result show itself as the last value of a notebook cell. `cwd` says whose secrets to remove. */
export function displayable<Result extends object>(result: Result, { cwd }: ProjectOptions = {}): Result {
  // Unlike `Object`'s, this passes over a caller's frozen run.
  Reflect.defineProperty(result, DISPLAY, { value: () => displayOf(result, { cwd }), configurable: true });
  return result;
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
