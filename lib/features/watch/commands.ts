import * as z from "zod";
import { dateTime } from "../../render/format.ts";
import { command } from "../common/command.ts";
import { projectOptions } from "../common/load_options.ts";
import { printText } from "../common/terminal.ts";
import { captureFlags, serve, withFlags } from "../record/serve.ts";
import { repeatedly } from "./repeatedly.ts";
import { listAlerts } from "./list_alerts.ts";
import { watchOptions } from "./options.ts";
import type { Alert } from "./types.ts";
import { watch } from "./watch.ts";
import { describeStatus } from "./wording.ts";

const STATUS_EVERY_MS = 60_000;

export const commands = {
  watch: command({
    args: {
      sources: z.array(z.string()).describe("logs to follow too: files, folders, globs or claude:")
        .optional(),
    },
    options: watchOptions,
    flags: captureFlags,
    examples: [
      "watch",
      "watch claude: --alert-on blind-edit",
      "watch --host 0.0.0.0 --webhook https://hooks.example.com/alerts --max-age 30d",
    ],
    async run({ sources, ...flags }, options) {
      let printing = Promise.resolve();
      const onAlert = (alert: Alert) => {
        const line = flags.json ? JSON.stringify(alert) : `${dateTime(alert.time)}  ${alert.text}`;
        printing = printing.then(() => printText(line)).catch(() => {});
      };
      await serve("watch", flags.json, async (given) => {
        const watcher = await watch(sources, { ...given, ...withFlags(options, flags), onAlert });
        let told = describeStatus(watcher.status());
        const tell = () => {
          const status = describeStatus(watcher.status());
          if (status !== told) given.onNote(told = status);
        };
        const telling = repeatedly(STATUS_EVERY_MS, tell, () => {});
        const close = () => watcher.close().finally(() => (tell(), telling[Symbol.asyncDispose]()));
        return { ...watcher, close };
      });
      await printing;
    },
  }),
  alerts: command({
    options: projectOptions,
    examples: ["alerts", "alerts --json"],
    run: (_flags, options) => listAlerts(options),
  }),
};
