import { type BesideInspection, besideView } from "./beside.ts";
import { runView } from "./run.ts";
import { stepView } from "./step.ts";
import { stepsView } from "./transcript.ts";

export const views = {
  run: runView,
  step: stepView,
  steps: stepsView,
  beside: ({ runs, turns }: BesideInspection) => besideView(...runs, turns),
};
