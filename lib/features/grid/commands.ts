import { command, runsOr } from "../common/command.ts";
import { gridOfRuns, gridOptions } from "./grid.ts";

export const commands = {
  grid: command({
    args: { runs: runsOr("the recorded runs") },
    options: gridOptions,
    examples: ["grid", "grid results/ --by agent --first gpt-4o"],
    run: ({ runs }, options) => gridOfRuns(runs, options),
  }),
};
