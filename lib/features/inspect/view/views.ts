import { runView } from "./run.ts";
import { searchView } from "../../search/view.ts";
import { stepView } from "./step.ts";
import { stepsView } from "./transcript.ts";

export const runViews = { run: runView, step: stepView, steps: stepsView, search: searchView };
