export type { LabelResult } from "../../model/listing.ts";
export * from "./label.ts";
