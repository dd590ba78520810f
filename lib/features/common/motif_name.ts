import { builtinMotifs } from "../../../motifs/mod.ts";
import { digestOf } from "../../model/digest.ts";
import { aliased, type Block, type Span } from "../../render/blocks.ts";

const bundled = new Set(builtinMotifs.map(({ name }) => name));

/** A motif that was mined or drafted is named after what runs said, so only a bundled name is known to be no quote. */
export function motifName(name: string, before = ""): Span {
  return bundled.has(name) || /^cause \d+$/.test(name)
    ? { text: before + name }
    : aliased(before + name, `${before}motif-${digestOf(name, 4)}`);
}

/** For a view that writes these motifs' names into its sentences and charts. */
export function motifAliases(names: string[]): Block {
  const aliases = [...new Set(names)].map((name) => motifName(name)).flatMap((
    { text, alias },
  ): [string, string][] => alias ? [[text, alias]] : []);
  return { type: "aliases", aliases };
}

/** A motif's description or advice. */
export function motifWords(name: string, text: string): Span {
  return { text, quoted: !bundled.has(name) };
}
