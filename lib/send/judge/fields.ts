// A server that enforces the schema stops a small model at these lengths, where it would repeat itself without end.
// They are not checked: a longer answer from another server is still a good one.

import * as z from "zod";

export const sentence = z.string().meta({ maxLength: 240 });

/** Room to think before answering. Nothing reads it. */
export const analysis = z.string().meta({ maxLength: 900 }).default("");

export const confidence = z.number().min(0).max(1);

export function upTo<Item extends z.ZodType>(maxItems: number, item: Item): z.ZodArray<Item> {
  return z.array(item).meta({ maxItems });
}
