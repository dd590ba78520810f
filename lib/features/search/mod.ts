export type { SearchMatch, SearchResult } from "./types.ts";
export { type SearchOptions, searchRuns } from "./search.ts";
