import type { Command } from "commander";

/** Adds a command's arguments, options, examples and action. */
export type Define = (command: Command) => void;

type Entry = [name: string, summary: string, load: () => Promise<{ define: Define }>];

/** Every command, by heading. Only the one that runs is loaded, which keeps start-up short. */
export const commandGroups: Record<string, Entry[]> = {
  "Record:": [
    ["run", "Record an agent's model calls, with no change to its code", () => import("./commands/run.ts")],
    [
      "proxy",
      "Keep a recording proxy up for an agent that cannot be wrapped",
      () => import("./commands/proxy.ts"),
    ],
  ],
  "Read:": [
    ["ls", "List runs with their task, tokens, cost and outcome", () => import("./commands/ls.ts")],
    ["inspect", "Show a run, a thread or one step", () => import("./commands/inspect.ts")],
    ["extract", "Get a run's prompts, tools and summary", () => import("./commands/extract.ts")],
    ["skill", "Show Agent Skills, and which of them runs used", () => import("./commands/skill.ts")],
    ["label", "Set the outcome and task id of runs", () => import("./commands/label.ts")],
    ["session", "Save groups of runs under a name", () => import("./commands/session.ts")],
  ],
  "Find mistakes:": [
    ["scan", "Find the mistakes that recur", () => import("./commands/scan.ts")],
    ["diagnose", "Name the three steps where a run went wrong", () => import("./commands/diagnose.ts")],
    ["motif", "Write, test and mine mistake detectors", () => import("./commands/motif.ts")],
    ["trace", "Show and check decisions, or diff two runs or sets", () => import("./commands/trace.ts")],
    ["baseline", "Save a text-free summary of runs to diff against", () => import("./commands/baseline.ts")],
  ],
  "Test fixes:": [
    ["replay", "Send a step again and compare the replies", () => import("./commands/replay.ts")],
    ["experiment", "Prove whether a fix removes a mistake", () => import("./commands/experiment.ts")],
    ["hint", "Write and test hints for a live agent", () => import("./commands/hint.ts")],
    ["auth", "Say where the credentials for replays come from", () => import("./commands/auth.ts")],
  ],
  "Share:": [
    ["report", "Write one self-contained HTML page", () => import("./commands/report.ts")],
    ["notebook", "Write a starter notebook, or run one", () => import("./commands/notebook.ts")],
    ["ui", "Browse runs in a local web page", () => import("./commands/ui.ts")],
    ["export", "Write Parquet, CSV, OTLP or OpenAI messages", () => import("./commands/export.ts")],
  ],
  "Set up:": [
    ["init", "Write the config, and set up coding agents", () => import("./commands/init.ts")],
    ["check", "Check the skills, kernel and credentials", () => import("./commands/check.ts")],
    ["uninstall", "Remove what init added", () => import("./commands/uninstall.ts")],
    ["mcp", "Serve Hindcast's tools to a coding agent", () => import("./commands/mcp.ts")],
  ],
};
