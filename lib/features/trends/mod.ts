export { type TrendOptions, trends } from "./trends.ts";
export type * from "./types.ts";
