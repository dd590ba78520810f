import { runArgument } from "../../model/run_name.ts";
import { count } from "../../model/text.ts";
import type { Block } from "../../render/blocks.ts";
import { toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";

/** A starter notebook that was written. */
export interface StarterNotebook {
  kind: "notebook";
  path: string;
  /** The `deno.json` that lets it import Hindcast. */
  config: string;
  /** The commands that install what is missing, then the one that opens it. */
  commands: string[];
}

/** A notebook that ran to its end. */
export interface NotebookRun {
  kind: "notebook-run";
  /** The file that holds its outputs. */
  path: string;
  /** The code cells that ran. */
  cells: number;
  /** The outputs that they gave. */
  outputs: number;
}

function starterView({ path, config, commands }: StarterNotebook): Block[] {
  return [
    block.text(["Wrote ", toned("strong", path), `, which imports Hindcast through ${config}.`]),
    block.text(commands.length > 1 ? "Install what is missing, then open it:" : "Open it with:"),
    { type: "code", text: commands.join("\n") },
    block.next("Or run it with no Jupyter", `notebook run ${runArgument({ id: path })}`),
  ];
}

function notebookRunView({ path, cells, outputs }: NotebookRun): Block[] {
  const ran = `Ran ${count(cells, "cell")}, and saved ${count(outputs, "output")} in `;
  return [
    block.text([ran, toned("strong", path)]),
    block.next("Make a page of it", `report ${runArgument({ id: path })}`),
  ];
}

export const views = { notebook: starterView, "notebook-run": notebookRunView };
