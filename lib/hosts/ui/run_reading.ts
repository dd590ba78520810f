import type { Member } from "../../catalog/member.ts";
import type { MarkedRun } from "../../features/inspect/view/marks.ts";
import { isBeingRecorded } from "../../load/being_recorded.ts";
import { lastWritten } from "../../load/since.ts";
import type { MotifError } from "../../motif/scan_run.ts";
import type { StepLink } from "../../render/spans.ts";
import { annotationsOn } from "./annotations.ts";
import { pathOf } from "./draw.ts";
import type { OpenRun } from "./library/open_run.ts";
import type { PageRequest } from "./page_request.ts";

/** Another program's log counts as growing for this long after it was written to. */
const LATELY_MS = 60_000;

/** A run as a page reads it: with its hits, suspects and annotations. */
export interface RunReading {
  member: Member;
  opened: OpenRun;
  run: MarkedRun;
  /** The motifs that threw on it. */
  errors: MotifError[];
  /** Keeps the address by which the run was opened, as that grows. */
  path: string;
  isRecording: boolean;
  mayGrow: boolean;
  placeOf(link: Pick<StepLink, "step">): string;
}

export async function readRun(request: PageRequest, address: string): Promise<RunReading> {
  const member = await request.runs.at(address);
  const [opened, remarks] = await Promise.all([
    request.library.read(request.runs, member),
    request.remarksOn(member),
  ]);
  // Remarks that are not fresh may be of steps that have gone.
  const present = <Remark extends { step: number }>(all: Remark[] = []) =>
    all.filter(({ step }) => step < opened.run.steps.length);
  const annotations = await annotationsOn(request, member, opened.run);
  const { files } = member.log.origin;
  const isRecording = isBeingRecorded(member.source);
  return {
    member,
    opened,
    run: { ...opened.run, hits: present(remarks?.hits), suspects: present(remarks?.suspects), annotations },
    errors: remarks?.errors ?? [],
    path: pathOf("runs", address),
    isRecording,
    mayGrow: isRecording || (files !== undefined && Date.now() - (lastWritten(files) ?? 0) < LATELY_MS),
    placeOf: ({ step }) => opened.placeOf(step),
  };
}

export function isOwnStep({ run }: RunReading, { trajectory, key }: StepLink): boolean {
  return key ? key === run.key : trajectory === run.id;
}
