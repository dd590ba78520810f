import * as z from "zod";
import { parseDuration } from "../../load/since.ts";
import { HindcastError } from "../../model/error.ts";
import { configOf } from "../../store/config.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { flag, grouped } from "../common/options.ts";

/** How much is kept. Each defaults to that under `retention` in the config, else to no limit. */
export interface RetentionOptions {
  /** Deletes the runs that were last written longer ago than this, such as `30d`. */
  maxAge?: string;
  /** Deletes the oldest runs while all of them take more than this, such as `5GB`. */
  maxSize?: string;
}

export const retentionFlags = grouped("Retention", {
  maxAge: flag("<time>", "delete recorded runs that are older than this, such as 30d"),
  maxSize: flag(
    "<size>",
    "delete the oldest recorded runs while they take more than this, such as 5GB",
    z.string(),
  ),
});

/** In milliseconds and bytes. */
export interface Limits {
  age: number;
  size: number;
}

/** A bare number is refused, since a wrong guess at its unit would delete runs. */
function parseSize(text: string): number {
  const [, amount, prefix, binary] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])(i)?b?|b)$/i.exec(text.trim()) ?? [];
  if (!(Number(amount) > 0)) {
    throw new HindcastError(`"${text}" is not a size. Give one such as 500MB or 5GB.`);
  }
  return Number(amount) * (binary ? 1024 : 1000) ** (prefix ? "kmgt".indexOf(prefix.toLowerCase()) + 1 : 0);
}

/** Undefined where no limit is set. */
export async function limitsOf(options: RetentionOptions & ProjectOptions): Promise<Limits | undefined> {
  const { retention } = await configOf(options);
  const { maxAge = retention?.maxAge, maxSize = retention?.maxSize } = options;
  if ((maxAge ?? maxSize) === undefined) return undefined;
  return {
    age: maxAge === undefined ? Infinity : parseDuration(maxAge),
    size: maxSize === undefined ? Infinity : parseSize(maxSize),
  };
}
