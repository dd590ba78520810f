// OTLP traces in protobuf: the body of an export request, as `export --format otlp-proto` writes it.

import { HindcastError, messageOf } from "../../model/error.ts";
import type { Format, Input } from "../format.ts";
import { inputOfValues } from "../input.ts";
import { otelGenAi } from "./otel/otel.ts";

/** The tag and length of `resourceSpans`, then of its resource and first attribute, or else of its spans. */
// deno-lint-ignore no-control-regex
const OPENING = /^\n[\x80-\xff]{0,4}[\x01-\x7f](?:\n\0\x12|[\n\x12][\x80-\xff]{0,4}[\x01-\x7f][\n\x12])/;
// deno-lint-ignore no-control-regex
const BINARY = /[\0-\x08\x12\x1a]/;

async function recordsOf({ bytes }: Input) {
  const { decodeOtlp, resourcesIn } = await import("../../wire/otlp/protobuf.ts");
  return function* () {
    let line = 0;
    try {
      for (const part of resourcesIn(bytes)) yield { value: decodeOtlp("Traces", part), line: ++line };
    } catch (error) {
      throw new HindcastError(
        `the protobuf is cut short or damaged in resource ${line + 1} (${messageOf(error)}).`,
      );
    }
  };
}

export const otlpProtobuf: Format = {
  detect: ({ opening }) => OPENING.test(opening) && BINARY.test(opening),
  async *read(input, options) {
    yield* otelGenAi.read({ ...inputOfValues(input.name, []), records: await recordsOf(input) }, options);
  },
};
