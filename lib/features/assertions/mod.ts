export * from "./assertions.ts";
export * from "./ci.ts";
