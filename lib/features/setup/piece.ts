import { lstatSync, mkdirSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { digestOf } from "../../model/digest.ts";
import { readTextIfExists, writeUserFile } from "../../store/files.ts";

/** `outdated` is as an earlier `init` left it, and so safe to replace; `edited` is the user's. */
export type PieceState = "missing" | "current" | "outdated" | "edited";

/** Something that `init` puts in one file of a project. */
export interface Piece {
  /** From the project's folder. */
  path: string;
  state(text: string | undefined): PieceState;
  /** The file with the piece in it. */
  added(text: string | undefined): string;
  /** The file without it; undefined if nothing else is left. */
  removed(text: string): string | undefined;
}

/** What happened to one file. */
export interface FileChange {
  /** From the project's folder. */
  path: string;
  /** `kept` means that it holds the user's own edits, and was left alone. */
  change: "added" | "updated" | "unchanged" | "kept" | "removed";
}

const SEAL = /^(?:#|<!--) Written by hindcast init, [^\n]* ([0-9a-f]{12})(?: -->)?\n?$/m;

function hashOf(text: string): string {
  return digestOf(text.replaceAll("\r\n", "\n").trim(), 12);
}

/** Ends a file with a hash of itself, so that anyone's copy of it shows whether it was edited. */
export function sealed(text: string, comment: "#" | "<!--"): string {
  const line = `${comment} Written by hindcast init, which keeps any edit of yours. ${hashOf(text)}`;
  return `${text.trimEnd()}\n\n${line}${comment === "#" ? "" : " -->"}\n`;
}

/** The text that was sealed, if it has not been edited since. */
export function unsealed(text: string): string | undefined {
  const lines = text.replaceAll("\r\n", "\n");
  const body = lines.replace(SEAL, "");
  return SEAL.exec(lines)?.[1] === hashOf(body) ? `${body.trimEnd()}\n` : undefined;
}

export function readPiece(project: string, piece: Piece): string | undefined {
  return readTextIfExists(join(project, piece.path));
}

/** A link to a folder is the user's, whatever it holds. */
function isEmptyFolder(path: string): boolean {
  return Boolean(lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) && !readdirSync(path).length;
}

/** Removes a file or folder, and the folders that this leaves empty. */
export function removeFromProject(project: string, path: string): void {
  rmSync(join(project, path), { recursive: true, force: true });
  for (let up = dirname(path); up !== "." && isEmptyFolder(join(project, up)); up = dirname(up)) {
    rmdirSync(join(project, up));
  }
}

/** A change that is yet to be made. All are planned first, so that a bad file changes nothing. */
interface PlannedChange extends FileChange {
  /** What the file will hold; a removal with none deletes it. */
  text?: string;
}

export function planAdding(project: string, pieces: Piece[]): PlannedChange[] {
  const changes = { missing: "added", outdated: "updated", current: "unchanged", edited: "kept" } as const;
  return pieces.map((piece) => {
    const text = readPiece(project, piece);
    const change = changes[piece.state(text)];
    const isWritten = change === "added" || change === "updated";
    return { path: piece.path, change, text: isWritten ? piece.added(text) : undefined };
  });
}

export function planRemoving(project: string, pieces: Piece[]): PlannedChange[] {
  return pieces.flatMap((piece): PlannedChange[] => {
    const text = readPiece(project, piece);
    const state = piece.state(text);
    if (text === undefined || state === "missing") return [];
    if (state === "edited") return [{ path: piece.path, change: "kept" }];
    return [{ path: piece.path, change: "removed", text: piece.removed(text) }];
  });
}

export function carryOut(project: string, plan: PlannedChange[]): void {
  for (const { path, change, text } of plan) {
    if (text !== undefined) {
      mkdirSync(dirname(join(project, path)), { recursive: true });
      writeUserFile(join(project, path), text);
    } else if (change === "removed") removeFromProject(project, path);
  }
}
