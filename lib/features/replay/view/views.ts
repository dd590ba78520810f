import { experimentView } from "./experiment.ts";
import { experimentListView, replayListView } from "./list.ts";
import { replayView } from "./replay.ts";

export const views = {
  replay: replayView,
  replays: replayListView,
  experiment: experimentView,
  experiments: experimentListView,
};
