// What `node:sqlite` has in Deno 2.9, but its declarations lack.

import * as sqlite from "node:sqlite";

export interface Database extends sqlite.DatabaseSync {
  serialize(): Uint8Array;
  deserialize(image: Uint8Array): void;
  setAuthorizer(decide: (action: number) => number): void;
  prepare(sql: string): sqlite.StatementSync & { setReturnArrays(enabled: boolean): void };
}

export const constants = sqlite.constants as Record<string, number>;
