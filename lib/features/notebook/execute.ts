import { HindcastError, messageOf } from "../../model/error.ts";
import type { JsonObject } from "../../model/json.ts";
import type { ProgressOptions } from "../../model/result.ts";
import type { Redactor } from "../../redact/redact.ts";
import { joined, type Notebook } from "./file.ts";
import { type Kernel, type KernelMessage, startKernel } from "./kernel.ts";
import { outputsOf, redactedOutput } from "./outputs.ts";

interface Execution extends ProgressOptions {
  /** The notebook's folder, where the kernel looks for `deno.json`. */
  folder: string;
  redact: Redactor;
  /** The seconds that one cell may take. */
  timeout: number;
  signal?: AbortSignal;
}

function errorOutput({ ename, evalue }: JsonObject): JsonObject {
  // The kernel says no more than this of a cell that does not parse.
  const reason = evalue === "Execution failed" ? "Execution failed; look for a syntax error" : evalue;
  return { output_type: "error", ename, evalue: reason, traceback: [`${ename}: ${reason}`] };
}

/** A cell that is cut short gets an error for its reply, as if it had thrown. */
function replyTo(kernel: Kernel, request: string, code: string, { timeout, signal }: Execution) {
  const limit = AbortSignal.timeout(timeout * 1000);
  return kernel.execute(request, code, AbortSignal.any(signal ? [limit, signal] : [limit])).catch((error) => {
    const cause = signal?.aborted ? "interrupted" : messageOf(error);
    const evalue = limit.aborted ? `still running after ${timeout} s` : cause;
    return { status: "error", ename: "Stopped", evalue };
  });
}

/**
 * Runs the code cells in order and puts their outputs in the notebook. It stops at the first cell that fails,
 * and leaves those after it as they were.
 */
export async function executeNotebook(notebook: Notebook, execution: Execution) {
  const { folder, redact, onProgress } = execution;
  const language = notebook.metadata.kernelspec?.language ?? "typescript";
  if (!/^(type|java)script$/i.test(language)) {
    throw new HindcastError(`This notebook is in ${language}, and only those for Deno's kernel can be run.`);
  }
  const cells = notebook.cells.filter((cell) => cell.cell_type === "code" && joined(cell.source).trim());
  const messages: KernelMessage[] = [];
  const replies: JsonObject[] = [];
  await using kernel = await startKernel(folder, (message) => messages.push(message));
  for (const [at, cell] of cells.entries()) {
    const reply = await replyTo(kernel, `cell-${at}`, joined(cell.source), execution);
    replies.push(reply);
    onProgress?.({ unit: "cells", done: at + 1, total: cells.length });
    // A display that throws is published as an error, though the reply says that all went well.
    if (reply.status !== "ok" || messages.some(({ type }) => type === "error")) break;
  }

  // Outputs go to the cell that they name, however late they came.
  const outputs = outputsOf(messages);
  let failure: string | undefined;
  for (const [at, reply] of replies.entries()) {
    const own = outputs.get(`cell-${at}`) ?? [];
    const isError = ({ output_type }: JsonObject) => output_type === "error";
    if (reply.status !== "ok" && !own.some(isError)) own.push(errorOutput(reply));
    cells[at].outputs = own.map((output) => redactedOutput(output, redact));
    cells[at].execution_count = at + 1;
    const error = cells[at].outputs.find(isError);
    if (error) {
      failure ??= `cell ${notebook.cells.indexOf(cells[at]) + 1} failed: ${error.ename}: ${error.evalue}`;
    }
  }
  return { ran: cells.slice(0, replies.length), failure };
}
