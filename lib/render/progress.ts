import type { Progress } from "../model/result.ts";
import { groupDigits } from "../model/text.ts";

/** Work that ends sooner than this shows no bar at all. */
const PATIENCE_MS = 300;
const FRAME_MS = 100;
const BAR_WIDTH = 24;

export function progressText({ unit, done, total }: Progress): string {
  if (!total) return `${groupDigits(done)} ${unit}`;
  const filled = Math.round(BAR_WIDTH * Math.min(1, done / total));
  return `${"█".repeat(filled).padEnd(BAR_WIDTH, "░")} ${groupDigits(done)} of ${groupDigits(total)} ${unit}`;
}

/** For the bars that a saved notebook still holds. */
export function isProgressText(text: string): boolean {
  return new RegExp(`^[█░]{${BAR_WIDTH}} [\\d,]+ of `).test(text);
}

/** Passes on ten updates a second at most, and the last one if any was passed on before it. */
export function paced(draw: (progress: Progress) => void): (progress: Progress) => void {
  let due = performance.now() + PATIENCE_MS;
  let drawn = false;
  return (progress) => {
    if (performance.now() < due && !(drawn && progress.done === progress.total)) return;
    [due, drawn] = [performance.now() + FRAME_MS, true];
    draw(progress);
  };
}
