export { query, type QueryOptions } from "./query.ts";
export type * from "./types.ts";
