import * as z from "zod";
import { messageOf } from "../../model/error.ts";
import { estimateTokens } from "../../model/text.ts";
import { type Redactor, redactValue } from "../../redact/redact.ts";
import type { Sender } from "../sender.ts";
import { type BackEnd, type Checked, checkShape, type Judge } from "./judge.ts";
import { scoresOf } from "./llm.ts";

/** Puts a user's judge behind the same redaction, cap and checks as a named one. */
export function ownBackEnd(judge: Judge, sender: Sender, dryRun: boolean, redact: Redactor): BackEnd {
  const used = { calls: 0, input: 0 };

  async function call<Given, Value>(given: Given, send: (given: Given) => unknown, schema: z.ZodType<Value>) {
    const redacted = redactValue(given, redact);
    const attempt = async (): Promise<Checked<Value>> => {
      used.calls++;
      used.input += estimateTokens(JSON.stringify(redacted));
      try {
        return dryRun ? { faults: [] } : checkShape(schema, await send(redacted));
      } catch (error) {
        return { faults: [`${judge.name} failed: ${redact(messageOf(error))}`] };
      }
    };
    return await (dryRun ? attempt() : sender.asCall(attempt));
  }

  return {
    ask: (data, questions) =>
      call({ data, questions }, (given) => judge.ask(given.data, given.questions), scoresOf(questions)),
    write: judge.write && (async ({ instructions, data, schema, check }) => {
      const task = { instructions, data, schema: z.toJSONSchema(schema) };
      const { value, faults } = await call(task, (given) => judge.write!(given), schema);
      return value === undefined ? { faults } : check(value);
    }),
    spending: () => ({ calls: used.calls, cached: 0, usage: { input: used.input, output: 0 } }),
  };
}
