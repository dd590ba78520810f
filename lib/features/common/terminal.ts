// What commands print with. Secrets are removed from all of it.

import { projectRedactor } from "../../load/project.ts";
import { codeOf } from "../../model/error.ts";
import type { Progress } from "../../model/result.ts";
import type { Block } from "../../render/blocks.ts";
import { cleanJson, cleanText, neutralise } from "../../render/clean.ts";
import { paced, progressText } from "../../render/progress.ts";
import { blocksOf } from "./display.ts";

type Stream = typeof Deno.stdout | typeof Deno.stderr;

const ERASE_TO_LINE_END = "\x1b[K";

function isScreen(stream: Stream): boolean {
  return stream.isTerminal() && Deno.env.get("TERM") !== "dumb";
}

function hasColour(stream: Stream): boolean {
  return !Deno.noColor &&
    (isScreen(stream) || !["", "0", "false"].includes(Deno.env.get("FORCE_COLOR") ?? ""));
}

/** Nothing is cut for a pipe, whose reader has no width. */
function widthOf(stream: Stream): number {
  return Number(Deno.env.get("COLUMNS")) ||
    (stream.isTerminal() ? Deno.consoleSize().columns || 80 : Infinity);
}

async function write(stream: Stream, text: string): Promise<void> {
  const bytes = new TextEncoder().encode(text);
  try {
    for (let done = 0; done < bytes.length;) done += await stream.write(bytes.subarray(done));
  } catch (error) {
    // The reader has seen enough, as `head` does. The command goes on, so that a gate keeps its exit status.
    if (codeOf(error) !== "EPIPE") throw error;
  }
}

async function writeLine(stream: Stream, text: string): Promise<void> {
  if (isScreen(Deno.stderr)) await write(Deno.stderr, ERASE_TO_LINE_END);
  await write(stream, `${text}\n`);
}

/** Prints a result to stdout: as JSON under `--json`, else through its view. */
export async function print(result: object, { json }: { json?: boolean }): Promise<void> {
  if (json) return writeLine(Deno.stdout, cleanJson(result, { redact: await projectRedactor() }));
  await printBlocks(await blocksOf(result));
}

export async function printBlocks(blocks: Block[]): Promise<void> {
  const { renderText } = await import("../../render/terminal/render.ts");
  const screen = { width: widthOf(Deno.stdout), colour: hasColour(Deno.stdout) };
  await writeLine(Deno.stdout, renderText(blocks, { ...screen, redact: await projectRedactor() }));
}

export function isPiped(): boolean {
  return !Deno.stdout.isTerminal();
}

/** Prints a patch for another program, which needs its lines byte for byte but for any secret. */
export async function printPatch(patch: string): Promise<void> {
  await write(Deno.stdout, (await projectRedactor())(patch));
}

/** Prints text to stdout with its own layout, such as Markdown or lines for a shell. */
export async function printText(text: string): Promise<void> {
  await writeLine(Deno.stdout, cleanText(text, { redact: await projectRedactor() }));
}

/** Prints one line for the person, on stderr. */
export async function printNote(message: string): Promise<void> {
  await writeLine(Deno.stderr, cleanText(message, { redact: await projectRedactor() }));
}

export async function printError(message: string): Promise<void> {
  try {
    await printNote(`error: ${message}`);
  } catch {
    // The fault being reported can be in the config, which holds the project's patterns.
    const { createRedactor } = await import("../../redact/redact.ts");
    await writeLine(Deno.stderr, cleanText(`error: ${message}`, { redact: createRedactor({}) }));
  }
}

/** An `onProgress` that draws on stderr, and only on a terminal. The next print clears it. */
export function terminalProgress(): (progress: Progress) => void {
  if (!isScreen(Deno.stderr)) return () => {};
  return paced((progress) => {
    const line = neutralise(progressText(progress)).slice(0, widthOf(Deno.stderr) - 1);
    // The cursor goes back to the start, so that erasing from it never touches another program's output.
    Deno.stderr.writeSync(new TextEncoder().encode(`${line}${ERASE_TO_LINE_END}\r`));
  });
}
