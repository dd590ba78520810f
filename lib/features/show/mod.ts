export * from "./chart.ts";
export * from "./show.ts";
