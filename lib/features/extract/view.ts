import { asObject } from "../../model/json.ts";
import { excerpt } from "../../model/text.ts";
import type { Tool } from "../../model/trajectory.ts";
import type { Block } from "../../render/blocks.ts";
import { quoted } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import type { RunExtract } from "./parts.ts";

const notRecorded = block.remark("The log does not record this.");

function quote(text: string | undefined): Block {
  return text ? { type: "quote", text } : notRecorded;
}

function toolTable(tools: Tool[]): Block {
  if (tools.length === 0) return notRecorded;
  const parameterNames = (tool: Tool) =>
    Object.keys(asObject(asObject(tool.parameters).properties)).join(", ");
  return block.tableOf(tools, [
    { title: "tool", fit: "keep", cell: ({ name }) => name },
    { title: "parameters", fit: "wrap", cell: parameterNames },
    { title: "description", fit: "wrap", cell: ({ description = "" }) => quoted(excerpt(description)) },
  ]);
}

function extractView({ systemPrompt, userPrompt, tools, summary }: RunExtract): Block[] {
  const sections: [string, Block][] = [
    ["System prompt", quote(systemPrompt)],
    ["First user prompt", quote(userPrompt)],
    ["Tools", toolTable(tools)],
    ["Summary", quote(summary)],
  ];
  return sections.flatMap(([title, body]) => [block.heading(title), body]);
}

export const views = { extract: extractView };
