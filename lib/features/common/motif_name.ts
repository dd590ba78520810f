import { builtinMotifs } from "../../../motifs/mod.ts";
import { digestOf } from "../../model/digest.ts";
import type { Block } from "../../render/blocks.ts";
import { aliased, type Span } from "../../render/spans.ts";

const bundled = new Set(builtinMotifs.map(({ name }) => name));

/** The name of a mined or drafted motif may quote a run, so any that is not bundled gets an alias for `--no-text`. */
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
