import { runView } from "./run.ts";
import { stepView } from "./step.ts";
import { stepsView } from "./transcript.ts";

export const views = { run: runView, step: stepView, steps: stepsView };
