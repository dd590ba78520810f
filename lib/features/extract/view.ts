import { asObject } from "../../model/json.ts";
import { excerpt } from "../../model/text.ts";
import type { Tool } from "../../model/trajectory.ts";
import { type Block, quoted, toned } from "../../render/blocks.ts";
import type { RunExtract } from "./parts.ts";

const notRecorded: Block = { type: "text", text: toned("muted", "The log does not record this.") };

function quote(text: string | undefined): Block {
  return text ? { type: "quote", text } : notRecorded;
}

function toolTable(tools: Tool[]): Block {
  if (tools.length === 0) return notRecorded;
  return {
    type: "table",
    columns: [{ title: "tool", fit: "keep" }, { title: "parameters", fit: "wrap" }, {
      title: "description",
      fit: "wrap",
    }],
    rows: tools.map(({ name, description = "", parameters }) => [
      name,
      Object.keys(asObject(asObject(parameters).properties)).join(", "),
      quoted(excerpt(description)),
    ]),
  };
}

export function extractView({ systemPrompt, userPrompt, tools, summary }: RunExtract): Block[] {
  const sections: [string, Block][] = [
    ["System prompt", quote(systemPrompt)],
    ["First user prompt", quote(userPrompt)],
    ["Tools", toolTable(tools)],
    ["Summary", quote(summary)],
  ];
  return sections.flatMap(([text, block]) => [{ type: "heading", text }, block]);
}

export const views = { extract: extractView };
