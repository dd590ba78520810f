import { asArray, asNumber, asObject, isObject, type JsonObject } from "../model/json.ts";

/** A type that JSON Schema does not define fits any value. */
function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  const actual = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  return type === actual || !/^(?:object|array|null|string|number|boolean)$/.test(type);
}

/**
 * How a value breaks a JSON Schema's types, enums, bounds or required and forbidden fields. All other keywords pass:
 * providers and tools differ on them, and a doubtful hit is worse than none.
 */
export function schemaFault(value: unknown, schema: unknown, path = ""): string | undefined {
  const { type, nullable, enum: options, minimum, maximum, items } = asObject(schema);
  if (value === null && nullable) return undefined;
  const name = path ? `\`${path}\`` : "the input";
  const types = [type ?? []].flat().map(String);
  if (types.length && !types.some((each) => hasType(value, each.toLowerCase()))) {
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
  return isObject(value) ? fieldFault(value, asObject(schema), path) : undefined;
}

function fieldFault(value: JsonObject, schema: JsonObject, path: string): string | undefined {
  const { properties, required, additionalProperties, patternProperties } = schema;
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
