// Turns whatever a user's function makes of Plot into the options of one chart, and notices mistyped fields.

import * as Plot from "@observablehq/plot";
import { HindcastError } from "../../../model/error.ts";
import { isObject } from "../../../model/json.ts";
import { firstNames } from "../../../render/format.ts";

export type Draw = (plot: typeof Plot) => unknown;

export interface Description {
  options: Plot.PlotOptions;
  /** Call it after plotting, since Plot reads the fields only then. */
  checkFields(): void;
}

const MOST_FIELDS = 20;

function stringsIn(options: unknown): string[] {
  if (typeof options === "string") return [options];
  return isObject(options)
    ? Object.values(options).flatMap((value) => isObject(value) ? Object.values(value) : value).filter((
      value,
    ) => typeof value === "string")
    : [];
}

/** There is no document to draw on yet, so `plot` only hands its options back while `run` runs. */
function withoutDrawing(run: () => unknown): unknown {
  const { prototype } = Plot.Mark;
  const { plot } = prototype;
  Reflect.set(prototype, "plot", function (this: Plot.Markish, options: Plot.PlotOptions = {}) {
    return { ...options, marks: [...options.marks ?? [], this] };
  });
  try {
    return run();
  } finally {
    prototype.plot = plot;
  }
}

function optionsOf(made: unknown): Plot.PlotOptions {
  if (Array.isArray(made) || made instanceof Plot.Mark) return { marks: [made as Plot.Markish] };
  if (isObject(made) && Array.isArray(made.marks)) return made;
  throw new HindcastError("A chart's function must return a mark, a list of marks, or { marks: [...] }.");
}

export async function describe(draw: Draw): Promise<Description> {
  const [written, missed] = [new Set<string>(), new Map<string, object[]>()];
  // A string in the options may be a field, a colour or a reducer. It is a field if Plot looks for it in a row.
  const watched = (rows: object[]) =>
    rows.with(
      0,
      new Proxy(rows[0], {
        get(row, name) {
          if (typeof name === "string" && !(name in row)) missed.set(name, rows);
          return Reflect.get(row, name);
        },
      }),
    );
  const isRows = (data: unknown): data is object[] =>
    Array.isArray(data) && isObject(data[0]) && !(data[0] instanceof Date || data[0] instanceof Plot.Mark);
  const watching = (make: (...args: unknown[]) => unknown) => (...args: unknown[]) => {
    for (const name of args.flatMap(stringsIn)) written.add(name);
    return make(...args.map((arg, at) => at === 0 && isRows(arg) ? watched([...arg]) : arg));
  };
  const functions = Object.entries(Plot).flatMap(([name, value]) =>
    typeof value === "function" && /^[a-z]/.test(name) ? [[name, watching(value as () => unknown)]] : []
  );
  const given = { ...Plot, ...Object.fromEntries(functions), plot: (options: unknown) => options };
  const options = optionsOf(await withoutDrawing(() => draw(given)));
  const checkFields = () => {
    for (const [name, rows] of missed) {
      if (!written.has(name) || rows.some((row) => name in row)) continue;
      const fields = firstNames([...new Set(rows.slice(0, 100).flatMap(Object.keys))], MOST_FIELDS);
      throw new HindcastError(`The chart's rows have no field "${name}". They have: ${fields}.`);
    }
  };
  return { options, checkFields };
}
