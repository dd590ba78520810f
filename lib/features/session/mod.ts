export type { SessionList, SessionResult, SessionRow } from "./findings.ts";
export { listSessions, type SessionOptions, showSession, startSession } from "./sessions.ts";
