import type { Command } from "commander";
import type { LoadOptions } from "../../../features/load/load.ts";
import { RECORDED } from "../../../load/sources/resolve.ts";
import { count } from "../../../model/text.ts";
import { examples, wholeNumber, withJson, withLoadOptions } from "../options.ts";
import { printText, terminalProgress } from "../output.ts";

export function define(command: Command): void {
  command
    .argument("[runs...]", "files, folders, globs, run ids or sessions (default: the recorded runs)")
    .option("--port <n>", "the port on 127.0.0.1; 0 takes any (default: 4747 if it is free)", wholeNumber);
  examples(withJson(withLoadOptions(command)), "ui", "ui logs/ --port 8080", "ui claude: --since 7d")
    .action(
      async (sources: string[], { json, ...flags }: LoadOptions & { json?: boolean; port?: number }) => {
        const { serveUi } = await import("../../ui/server.ts");
        const { url, runs } = await serveUi(sources.length ? sources : RECORDED, {
          ...flags,
          onProgress: terminalProgress(),
        });
        await printText(
          json
            ? JSON.stringify({ kind: "ui", url, runs })
            : `Serving ${count(runs, "run")} at ${url} (Ctrl-C stops it)`,
        );
      },
    );
}
