import { asArray, asNumber, asObject, isObject } from "../model/json.ts";

function hasType(value: unknown, type: string): boolean {
  switch (type.toLowerCase()) {
    case "object":
      return isObject(value);
    case "array":
      return Array.isArray(value);
    case "integer":
      return Number.isInteger(value);
    case "null":
      return value === null;
    case "string":
      return typeof value === "string";
    case "number":
      return typeof value === "number";
    case "boolean":
      return typeof value === "boolean";
    default:
      return true;
  }
}

/**
 * How a value breaks a JSON Schema's types, enums, bounds or required and forbidden fields. All other keywords pass:
 * providers and tools differ on them, and a doubtful hit is worse than none.
 */
export function schemaFault(value: unknown, schema: unknown, path = ""): string | undefined {
  const {
    type,
    enum: options,
    minimum,
    maximum,
    items,
    properties,
    required,
    additionalProperties,
    patternProperties,
  } = asObject(schema);
  if (value === null && asObject(schema).nullable) return undefined;
  const name = path ? `\`${path}\`` : "the input";
  const types = [type ?? []].flat().map(String);
  if (types.length && !types.some((each) => hasType(value, each))) {
    return `${name} is not of type ${types.join(" or ")}`;
  }
  if (Array.isArray(options) && typeof value !== "object" && !options.includes(value)) {
    return `${name} is not one of its ${options.length} allowed values`;
  }
  if (
    typeof value === "number" &&
    (value < (asNumber(minimum) ?? value) || value > (asNumber(maximum) ?? value))
  ) {
    return `${name} is out of its range`;
  }
  if (Array.isArray(value)) {
    return value.map((item, at) => schemaFault(item, items, `${path}[${at}]`)).find(Boolean);
  }
  if (!isObject(value)) return undefined;
  const inside = (field: unknown) => path ? `${path}.${field}` : String(field);
  const missing = asArray(required).find((field) => !Object.hasOwn(value, String(field)));
  if (missing !== undefined) return `the required \`${inside(missing)}\` is missing`;
  const known = asObject(properties);
  for (const [field, inner] of Object.entries(value)) {
    if (!Object.hasOwn(known, field)) {
      if (additionalProperties === false && !patternProperties) {
        return `\`${inside(field)}\` is not a parameter`;
      }
    } else if (inner !== null || asArray(required).includes(field)) {
      // For an optional field, models write null for "not given", and tools take it so.
      const fault = schemaFault(inner, known[field], inside(field));
      if (fault) return fault;
    }
  }
}
