export type { SearchMatch, SearchResult } from "./matches.ts";
export { type SearchOptions, searchRuns } from "./search.ts";
