import { sharedJob } from "../../catalog/jobs/workers.ts";
import { cleanedRun } from "../../catalog/tables/cleaned.ts";
import { blankText, columnsOf } from "../../catalog/tables/columns.ts";
import { rowMakers } from "../../catalog/tables/flatten.ts";

export const rowsJob = sharedJob(
  import.meta,
  ({ table, text }: { table: keyof typeof rowMakers; text: boolean }) => ({
    names: [`rows ${table} ${text}`],
    redacts: true,
    map(run, { redact }) {
      const rows: object[] = rowMakers[table](cleanedRun({ ...run, source: undefined }, { redact, text }));
      return text ? rows : blankText(rows, columnsOf[table]);
    },
  }),
);
