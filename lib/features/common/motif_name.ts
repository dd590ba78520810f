import { builtinMotifs } from "../../../motifs/mod.ts";
import { digestOf } from "../../model/digest.ts";
import { aliased, type Span } from "../../render/blocks.ts";

const bundled = new Set(builtinMotifs.map(({ name }) => name));

/** A motif that was mined or drafted is named after what runs said, so only a bundled name is known to be no quote. */
export function motifName(name: string, before = ""): Span {
  return bundled.has(name)
    ? { text: before + name }
    : aliased(before + name, `${before}motif-${digestOf(name, 4)}`);
}

/** A motif's description or advice. */
export function motifWords(name: string, text: string): Span {
  return { text, quoted: !bundled.has(name) };
}
