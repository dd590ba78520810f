// Every feature, for the hosts and for `show`. Nothing loads until one of them asks for it.

import type { Command } from "./common/command.ts";
import type { LoadViews } from "./common/display.ts";
import type { McpTool } from "./common/tool.ts";

export interface Feature {
  /** The help's line for each of its top-level commands, and for each that it adds to another feature's. */
  summaries?: Record<string, string>;
  /** By the words that name each, such as `scan` or `motif scan`. */
  commands?(): Promise<{ commands: Record<string, Command> }>;
  /** Its MCP tools, by name. */
  tools?(): Promise<{ tools: Record<string, McpTool> }>;
  views: LoadViews;
}

/** By the heading that their commands have in the help. */
export const features: Record<string, Feature[]> = {
  "Record": [{
    summaries: {
      run: "Record an agent's model calls, with no change to its code",
      proxy: "Keep a recording proxy up for an agent that cannot be wrapped",
    },
    commands: () => import("./record/commands.ts"),
    views: () => import("./record/forks/view.ts"),
  }, {
    summaries: {
      watch: "Take a deployed agent's runs as they come, and alert when it gets worse",
      alerts: "List the alerts that watch has raised",
    },
    commands: () => import("./watch/commands.ts"),
    views: () => import("./watch/view.ts"),
  }, {
    summaries: { prune: "Delete recorded runs by age and size" },
    commands: () => import("./prune/commands.ts"),
    views: () => import("./prune/view.ts"),
  }, {
    summaries: { eval: "Run an agent over a suite of tasks, and check each try" },
    commands: () => import("./suite/commands.ts"),
    views: () => import("./suite/view.ts"),
  }],
  "Read": [{
    summaries: { ls: "List runs with their task, tokens, cost and outcome" },
    commands: () => import("./list/commands.ts"),
    tools: () => import("./list/tools.ts"),
    views: () => import("./list/view.ts"),
  }, {
    summaries: { grid: "Compare pass rates by task and by variant, agent or model" },
    commands: () => import("./grid/commands.ts"),
    views: () => import("./grid/view.ts"),
  }, {
    summaries: { inspect: "Show a run, a thread or one step" },
    commands: () => import("./inspect/commands.ts"),
    tools: () => import("./inspect/tools.ts"),
    views: () => import("./inspect/view/views.ts"),
  }, {
    views: () => import("./stats/view.ts"),
  }, {
    tools: () => import("./search/tools.ts"),
    views: () => import("./search/view.ts"),
  }, {
    summaries: { sql: "Ask anything about runs, in SQL" },
    commands: () => import("./query/commands.ts"),
    tools: () => import("./query/tools.ts"),
    views: () => import("./query/view.ts"),
  }, {
    summaries: { extract: "Get a run's prompts, tools and summary" },
    commands: () => import("./extract/commands.ts"),
    views: () => import("./extract/view.ts"),
  }, {
    summaries: { skill: "Show Agent Skills, and which of them runs used" },
    commands: () => import("./skills/commands.ts"),
    views: () => import("./skills/view.ts"),
  }, {
    summaries: { label: "Set the outcome and task id of runs" },
    commands: () => import("./label/commands.ts"),
    views: () => import("./label/view.ts"),
  }, {
    summaries: { session: "Save groups of runs under a name" },
    commands: () => import("./session/commands.ts"),
    views: () => import("./session/view.ts"),
  }],
  "Find mistakes": [{
    summaries: { explain: "Say why a set of runs fails: causes, with counts and evidence" },
    commands: () => import("./explain/commands.ts"),
    tools: () => import("./explain/tools.ts"),
    views: () => import("./explain/view.ts"),
  }, {
    summaries: { scan: "Find the mistakes that recur" },
    commands: () => import("./scan/commands.ts"),
    tools: () => import("./scan/tools.ts"),
    views: () => import("./scan/view.ts"),
  }, {
    summaries: { trends: "Follow failures, mistakes, cost and latency over time" },
    commands: () => import("./trends/commands.ts"),
    views: () => import("./trends/view.ts"),
  }, {
    summaries: { diagnose: "Name the three steps where a run went wrong" },
    commands: () => import("./diagnose/commands.ts"),
    tools: () => import("./diagnose/tools.ts"),
    views: () => import("./diagnose/view/views.ts"),
  }, {
    summaries: { trace: "Show the decisions of runs, and check them" },
    commands: () => import("./trace/commands.ts"),
    views: () => import("./trace/view.ts"),
  }, {
    summaries: {
      diff: "Say how behaviour changed between two runs or sets",
      baseline: "Save a text-free summary of runs to diff against",
      "trace diff": "Another spelling of the diff command",
    },
    commands: () => import("./diff/commands.ts"),
    tools: () => import("./diff/tools.ts"),
    views: () => import("./diff/view/views.ts"),
  }, {
    summaries: { motif: "Write, test and mine mistake detectors" },
    commands: () => import("./motifs/commands.ts"),
    views: () => import("./motifs/view.ts"),
  }, {
    summaries: {
      "motif annotate": "Save whether a motif should fire on a step",
      "motif rate": "Correct a motif's rate with your labels of a random sample",
      "motif test": "Measure a motif's precision and recall against its annotations",
    },
    commands: () => import("./annotations/commands.ts"),
    tools: () => import("./annotations/tools.ts"),
    views: () => import("./annotations/view.ts"),
  }, {
    summaries: { "motif mine": "Propose the patterns that go with failure, from runs with outcomes" },
    commands: () => import("./mine/commands.ts"),
    views: () => import("./mine/view.ts"),
  }],
  "Test fixes": [{
    summaries: {
      replay: "Send a step again and compare the replies",
      experiment: "Prove whether a fix removes a mistake",
    },
    commands: () => import("./replay/commands.ts"),
    tools: () => import("./replay/tools.ts"),
    views: () => import("./replay/view/views.ts"),
  }, {
    summaries: { improve: "Find an edit that removes a cause of failure, and prove it" },
    commands: () => import("./improve/commands.ts"),
    tools: () => import("./improve/tools.ts"),
    views: () => import("./replay/view/views.ts"),
  }, {
    summaries: { apply: "Find a proven fix's text in your source, and print a patch" },
    commands: () => import("./apply/commands.ts"),
    tools: () => import("./apply/tools.ts"),
    views: () => import("./apply/view.ts"),
  }, {
    summaries: { hint: "Write and test hints for a live agent" },
    commands: () => import("./hints/commands.ts"),
    views: () => import("./hints/view.ts"),
  }, {
    summaries: { auth: "Say where the credentials for replays come from" },
    commands: () => import("./auth/commands.ts"),
    views: () => import("./auth/view.ts"),
  }],
  "Share": [{
    summaries: { report: "Write one self-contained HTML page" },
    commands: () => import("./report/commands.ts"),
    views: () => import("./report/view.ts"),
  }, {
    summaries: { notebook: "Write a starter notebook, or run one" },
    commands: () => import("./notebook/commands.ts"),
    views: () => import("./notebook/view.ts"),
  }, {
    summaries: { export: "Write Parquet, CSV, OTLP or OpenAI messages" },
    commands: () => import("./export/commands.ts"),
    views: () => import("./export/view.ts"),
  }],
  "Set up": [{
    summaries: {
      init: "Write the config, and set up coding agents",
      check: "Check the skills, kernel and credentials",
      uninstall: "Remove what init added",
    },
    commands: () => import("./setup/commands.ts"),
    views: () => import("./setup/view.ts"),
  }],
};
