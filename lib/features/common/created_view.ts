import type { Created } from "../../store/user_files.ts";
import type { Block } from "../../render/blocks.ts";
import { toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";

export function createdView({ path, next }: Created): Block[] {
  return [
    block.text(["Wrote ", toned("code", path)]),
    block.next("Edit it, then try it", next),
  ];
}
