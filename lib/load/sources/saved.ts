// Names that the store knows: sessions, keys, and the ids and names of recorded or saved runs.

import { basename } from "node:path";
import { storeFolder } from "../../store/project.ts";
import { readSession, readSessions } from "../../store/sessions.ts";
import type { Bundle } from "../format.ts";
import { isKey } from "../identity.ts";
import { peekString } from "../peek.ts";
import { recordedBundles } from "./schemes.ts";
import type { Selection, SourceOptions } from "./selection.ts";

/** A whole id needs no look at the names of the other runs. */
const ID_LENGTH = 12;

export function resolveSaved(name: string, options: SourceOptions): Selection | undefined {
  const store = storeFolder(options);
  const [sessionName, idInSession] = name.split(/#(.+)/s);
  const session = readSession(store, sessionName);
  if (session) return { name: sessionName, refs: session.runs, pick: idInSession };
  if (isKey(name)) return { name, refs: [{ id: name, key: name }], mustExist: true };

  const all = recordedBundles(options);
  const byId = all.filter(({ main }) => basename(main).startsWith(name));
  // The header is the first line, and only the name of a span could be taken for the run's: the pick decides.
  const isNamed = ({ main }: Bundle) => peekString(main, "name") === name;
  const recorded = byId.length && name.length >= ID_LENGTH ? byId : all.filter(isNamed).concat(byId);
  if (recorded.length) {
    return { name, bundles: [...new Set(recorded)], named: recorded.length === 1, pick: name };
  }

  const refs = readSessions(store).flatMap(({ runs }) => runs).filter(({ id }) => id.startsWith(name));
  return refs.length ? { name: "The saved sessions", refs, pick: name } : undefined;
}
