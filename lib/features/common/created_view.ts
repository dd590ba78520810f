import type { Created } from "../../store/user_files.ts";
import { type Block, toned } from "../../render/blocks.ts";

export function createdView({ path, next }: Created): Block[] {
  return [
    { type: "text", text: ["Wrote ", toned("code", path)] },
    { type: "next", label: "Edit it, then try it", command: `${next}` },
  ];
}
