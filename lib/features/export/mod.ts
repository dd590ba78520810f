export type { ExportFormat, ExportTable } from "./plan.ts";
export type * from "../../catalog/tables/row_types.ts";
export type { Export, ExportedFile } from "./view.ts";
export { type ExportOptions, exportRuns } from "./export.ts";
export {
  callRows,
  type HitRowOptions,
  hitRows,
  type RowOptions,
  runRows,
  stepRows,
  type Table,
} from "./rows.ts";
