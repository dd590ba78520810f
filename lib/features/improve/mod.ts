export { improve } from "./improve.ts";
export type { ImproveOptions } from "./options.ts";
