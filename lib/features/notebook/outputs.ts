import { asObject, type JsonObject } from "../../model/json.ts";
import { type Redactor, redactValue } from "../../redact/redact.ts";
import type { KernelMessage } from "./kernel.ts";

/** The fields that a notebook keeps of each kind of output. */
const KEPT = new Map([
  ["stream", ["name", "text"]],
  ["display_data", ["data", "metadata"]],
  ["execute_result", ["data", "metadata", "execution_count"]],
  ["error", ["ename", "evalue", "traceback"]],
]);

/** Each request's outputs as Jupyter would show them: streams joined, and updated displays in their last state. */
export function outputsOf(messages: KernelMessage[]): Map<string, JsonObject[]> {
  const byRequest = new Map<string, JsonObject[]>();
  const displays = new Map<unknown, JsonObject>();
  for (const { request, type, content } of messages) {
    const outputs = byRequest.getOrInsert(request, []);
    const [last, fields, id] = [outputs.at(-1), KEPT.get(type), asObject(content.transient).display_id];
    if (type === "clear_output") outputs.length = 0;
    else if (type === "update_display_data") Object.assign(displays.get(id) ?? {}, { data: content.data });
    else if (type === "stream" && last && last.name === content.name) last.text += String(content.text);
    else if (fields) {
      const kept = Object.fromEntries(fields.map((name) => [name, content[name] ?? {}]));
      const output = { output_type: type, ...kept };
      outputs.push(output);
      if (id !== undefined) displays.set(id, output);
    }
  }
  // A progress bar ends as an empty display.
  const isErased = ({ data }: JsonObject) =>
    Object.values(asObject(data)).join() === "" && data !== undefined;
  return new Map(
    [...byRequest].map(([request, outputs]) => [request, outputs.filter((one) => !isErased(one))]),
  );
}

/** Pictures are not redacted: their base64 can match the shape of a key by chance, and would be corrupted. */
export function redactedOutput({ data, ...output }: JsonObject, redact: Redactor): JsonObject {
  const forms = Object.entries(asObject(data)).map((
    [type, form],
  ) => [type, /^image\/(?!svg)/.test(type) ? form : redactValue(form, redact)]);
  return { ...redactValue(output, redact), ...data !== undefined && { data: Object.fromEntries(forms) } };
}
