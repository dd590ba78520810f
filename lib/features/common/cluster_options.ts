import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import type { Detector } from "../../motif/detector.ts";
import { flag } from "./options.ts";

/** Options of the functions that can work on a cluster. */
export interface ClusterOptions {
  /** A Spark master, such as `yarn` or `spark://host:7077`, whose executors read the logs. */
  spark?: string;
}

export const spark = flag(
  "<master>",
  "read the logs on a Spark cluster, such as yarn or spark://host:7077",
  z.string().min(1),
);

/** Refuses a motif that cannot be sent to a cluster. Running it here instead would download every log. */
export function checkPortable(detectors: readonly Detector[], { spark }: ClusterOptions): void {
  const bound = spark === undefined ? undefined : detectors.find(({ recipe }) => !recipe);
  if (!bound) return;
  const why = bound.declared
    ? "it asks a judge, and executors call no model. Leave it out with --motif."
    : "it is a function in this process. Save it in a file, and give the path.";
  throw new HindcastError(`The motif ${bound.info.name} cannot run on a cluster: ${why}`);
}
