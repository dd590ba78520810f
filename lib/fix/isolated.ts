import * as z from "zod";
import { type IsolationOptions, oneLine, Sandbox } from "../isolate/sandbox.ts";
import type { UserFile } from "../store/user_files.ts";
import type { FixRunner } from "./fix_runner.ts";
import { hostUrl } from "./host.ts";

const fixInfo = z.object({
  name: oneLine,
  hint: z.string().optional(),
  model: z.string().optional(),
  conditional: z.boolean(),
  rewrites: z.boolean(),
});
const rewritten = z.object({
  system: z.string(),
  tools: z.array(z.looseObject({ name: z.string(), description: z.string().optional() })),
  messages: z.array(z.string()),
}).partial();

export async function isolatedFixRunner(file: UserFile, options: IsolationOptions): Promise<FixRunner> {
  // A live agent may go on after a Ctrl-C, and its fixes must go on with it.
  const sandbox = new Sandbox(file, hostUrl, options, true);
  const info = await sandbox.load(fixInfo);
  return {
    info,
    holds: async (run, { index, thread, changed }) =>
      !info.conditional || await sandbox.call("holds", z.boolean(), run, { index, thread, changed }),
    rewrite: async (parts) => info.rewrites ? await sandbox.call("rewrite", rewritten, undefined, parts) : {},
    [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
  };
}
