// Checks a fix that is plain data, from an object or from a file.

import * as z from "zod";
import { HindcastError } from "../model/error.ts";
import { readTextIfExists } from "../store/files.ts";
import type { UserFile } from "../store/user_files.ts";
import { parseYaml } from "../store/yaml.ts";
import type { DeclarativeFix } from "./types.ts";

export const declarativeFix = z.strictObject({
  name: z.string().min(1),
  description: z.string(),
  replace: z.array(
    z.strictObject({ old: z.string().min(1), new: z.string(), in: z.enum(["system", "tools"]).optional() }),
  ),
  appendSystem: z.string(),
  editTools: z.array(
    z.strictObject({
      name: z.string(),
      description: z.string().optional(),
      parameters: z.unknown().optional(),
    }),
  ),
  dropTools: z.array(z.string()),
  hint: z.string(),
  trigger: z.strictObject({ tool: z.string(), failed: z.boolean(), text: z.string() }).partial(),
  model: z.string(),
}).partial();

export function checkDeclarativeFix(fix: { name?: unknown }): DeclarativeFix {
  const { data, error } = declarativeFix.safeParse(fix);
  if (!fix.name) throw new HindcastError("A fix needs a name.");
  if (data) return JSON.parse(JSON.stringify(data));
  const [{ path, message }] = error.issues;
  throw new HindcastError(`Fix ${fix.name}: ${path.join(".") || "it"}: ${message}.`);
}

/** JSON is YAML too. */
export function readFixFile({ path, name, stored }: UserFile): DeclarativeFix {
  const fix = parseYaml(readTextIfExists(path) ?? "", path, declarativeFix);
  return { ...fix, name: stored ? name : fix.name ?? name };
}
