// Plain JavaScript and notebooks check no types, so a public function checks those of its options.

import { HindcastError } from "./error.ts";
import { isObject } from "./json.ts";

/** What an option must be. */
export interface OptionType {
  /** In words, such as `a string`. */
  name: string;
  accepts(value: unknown): boolean;
}

/** A type for every option, so that the compiler notices one that is left out. */
export type OptionTypes<Options> = Record<keyof Options, OptionType>;

function ofType(type: string, name = `a ${type}`): OptionType {
  return { name, accepts: (value) => String(typeof value) === type };
}

export const aString: OptionType = ofType("string");
export const aNumber: OptionType = ofType("number");
export const aBoolean: OptionType = ofType("boolean");
export const aFunction: OptionType = ofType("function");
export const anObject: OptionType = { name: "an object", accepts: isObject };

export function instanceOf(name: string, type: abstract new (...given: never[]) => unknown): OptionType {
  return { name, accepts: (value) => value instanceof type };
}

export function oneOf(...types: OptionType[]): OptionType {
  return {
    name: types.map(({ name }) => name).join(" or "),
    accepts: (value) => types.some(({ accepts }) => accepts(value)),
  };
}

export function listOf(items: string, { accepts }: OptionType): OptionType {
  return { name: `a list of ${items}`, accepts: (value) => Array.isArray(value) && value.every(accepts) };
}

/** An object whose values, where they are set, are all of one type. */
export function recordOf(values: string, { accepts }: OptionType): OptionType {
  return {
    name: `an object of ${values}`,
    accepts: (value) =>
      isObject(value) && Object.values(value).every((each) => each === undefined || accepts(each)),
  };
}

export const patterns: OptionType = listOf("patterns", oneOf(aString, instanceOf("a RegExp", RegExp)));

/** Never the value itself, which may be a key. */
function typeNameOf(value: unknown): string {
  if (Array.isArray(value)) return "this list";
  return typeof value === "object" ? "this object" : `a ${typeof value}`;
}

/** The options without those that are null. One of the wrong type is an error that names it. */
export function checkedOptions<Options extends object>(
  options: Options,
  types: OptionTypes<NoInfer<Options>>,
): Options {
  // `paths.map(loadTrajectory)` passes an index here.
  const given: unknown = typeof options === "number" ? {} : options ?? {};
  if (!isObject(given)) throw new HindcastError(`The options must be an object, not ${typeNameOf(given)}.`);
  let checked = given;
  for (const [option, { name, accepts }] of Object.entries<OptionType>(types)) {
    const value = given[option];
    if (value === null) {
      const { [option]: _unset, ...others } = checked;
      checked = others;
    } else if (value !== undefined && !accepts(value)) {
      throw new HindcastError(`The option ${option} must be ${name}, not ${typeNameOf(value)}.`);
    }
  }
  return checked as Options;
}
