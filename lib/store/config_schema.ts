import * as z from "zod";
import { thresholdsSchema } from "./thresholds_schema.ts";
import { parseYaml } from "./yaml.ts";

const price = z.number().nonnegative();
const modelPrices = z.strictObject({ input: price, output: price, cacheRead: price, cacheWrite: price })
  .partial({ cacheRead: true, cacheWrite: true });

const pattern = z.string().refine((source) => {
  try {
    return !new RegExp(source).test("");
  } catch {
    return false;
  }
}, "must be a regular expression that does not match empty text");

const configSchema = z.strictObject({
  version: z.literal([1, "1"], {
    error: ({ input }) => Number(input) > 1 ? "is newer than this Hindcast reads; upgrade it" : "must be 1",
  }),
  model: z.string(),
  judge: z.string(),
  maxCalls: z.int().nonnegative(),
  maxCost: price,
  endpoints: z.array(z.string()),
  disabledMotifs: z.array(z.string()),
  thresholds: thresholdsSchema,
  secretPatterns: z.array(pattern),
  retention: z.strictObject({ maxAge: z.string(), maxSize: z.string() }).partial(),
  prices: z.record(z.string(), modelPrices),
}).partial();

export function parseConfig(text: string, path: string): z.output<typeof configSchema> {
  return parseYaml(text, path, configSchema);
}
