export { gridOfRuns, type GridOptions } from "./grid.ts";
export type * from "./types.ts";
