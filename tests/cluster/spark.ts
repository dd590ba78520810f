import { execFileSync } from "node:child_process";
import { globSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "../support/folder.ts";
import { onPath, python } from "../support/needs.ts";

export const TWO_EXECUTORS = "local-cluster[2,1,1024]";

/** A Spark on loopback that writes only in a folder of its own. Its executors have no Deno on their PATH. */
export function privateSpark(settings = "") {
  const find = "import importlib.util as util; print(util.find_spec('pyspark').origin)";
  const installed = dirname(execFileSync(python, ["-c", find], { encoding: "utf8" }).trim());
  const home = tempFolder({
    "conf/spark-defaults.conf": `spark.ui.enabled false\nspark.ui.showConsoleProgress false\n${settings}`,
    "RELEASE": "",
  });
  for (const name of ["bin", "jars", "python"]) symlinkSync(join(installed, name), home.at(name));
  const env = {
    SPARK_HOME: home.path,
    SPARK_LOCAL_IP: "127.0.0.1",
    SPARK_LOCAL_DIRS: home.path,
    PYSPARK_PYTHON: python,
    JAVA_HOME: dirname(dirname(Deno.realPathSync(onPath("java")))),
    PATH: "/usr/bin:/bin",
  };
  return { ...home, env };
}

export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    // The process has ended meanwhile.
    return "";
  }
}

/** The processes that one has started, and those that they have, with their command lines. */
export function processesBelow(pid) {
  const children = globSync("task/*/children", { cwd: `/proc/${pid}` }).flatMap((path) =>
    procFile(pid, path).split(" ").filter(Boolean)
  );
  return children.flatMap((
    child,
  ) => [{ pid: Number(child), line: procFile(child, "cmdline") }, ...processesBelow(child)]);
}
