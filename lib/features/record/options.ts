import * as z from "zod";
import { HindcastError } from "../../model/error.ts";
import type { Metadata, Trajectory } from "../../model/trajectory.ts";
import type { ProjectOptions } from "../../store/project.ts";
import { projectOptions } from "../common/load_options.ts";
import { maxCost } from "../common/motif_options.ts";
import {
  anObject,
  callback,
  flag,
  flags,
  grouped,
  positiveInteger,
  repeated,
  wholeNumber,
} from "../common/options.ts";
import { someFixes } from "../replay/fix_options.ts";
import type { LiveFixes } from "./live/open_fixes.ts";

/** Options of {@link record} and {@link startProxy}. */
export interface CaptureOptions extends ProjectOptions, LiveFixes {
  /** The task id, which joins the runs of one task across sets. */
  task?: string;
  /** Facts to filter and group the runs by. An `X-Hindcast-Meta` header adds to them. */
  metadata?: Metadata;
  /** Variables to set, over this process's own. Upstreams are read from them too. */
  env?: Record<string, string>;
  /** The names of variables that hold custom endpoints, as `run --env` takes them. */
  endpoints?: string[];
  /** Also captures URLs that are fixed in code. A list names hosts to open besides the providers'. */
  intercept?: boolean | string[];
  /** Makes one run of each `traceparent` trace, or of each conversation. */
  split?: "trace" | "thread";
  /** How long a run may be silent before it is closed, such as `30s`, or in milliseconds. Defaults to `5m`. */
  idle?: string | number;
  /** The proxy's port. Defaults to any free one. */
  port?: number;
  /** Where the proxy listens. Defaults to `127.0.0.1`; beyond loopback, every URL carries a token. */
  host?: string;
  /** The token. Where one is needed and none is given, it is random. */
  token?: string;
  /** Hears of each upstream used and of any trouble. The default writes to stderr. */
  onNote?: (message: string) => void;
}

/** Options of anything that plays a recording back to an agent. */
export interface PlayingOptions {
  /** Patterns for text that may differ from the recording, besides dates, times, ids and secrets. */
  ignore?: readonly (string | RegExp)[];
  /** A command that resets the agent's world before each try. */
  setup?: string | string[];
  /** The most calls that go upstream, over all tries. For forks it defaults to the config's, else 200. */
  maxCalls?: number;
  /** The most US dollars that live calls may cost over all tries, at list prices. */
  maxCost?: number;
}

/** Where {@link record} takes the agent's replies from. */
export interface PlaybackOptions extends PlayingOptions {
  /** Answers every call from this run. Nothing goes upstream, and no key is needed. */
  playback?: Trajectory | string;
  /** Answers from this run until the step, and goes live from there. */
  fork?: { run: Trajectory | string; step: number };
}

/** Options of {@link record}. */
export interface RecordOptions extends CaptureOptions, PlaybackOptions {
  /** How many times to run the command, one after another. */
  repeat?: number;
  /** A command to run after each try. Exit status 0 is a success. */
  check?: string | string[];
  /** Takes the command's stdout and stderr. By default it shares this process's, or prints to the cell. */
  onOutput?: (text: string) => void;
}

const strings = z.array(z.string());
const aCommand = z.union([z.string(), strings]);
const aRun = z.union([z.string(), anObject<Trajectory>()]);
/** A number or a boolean is written out. */
export const aVariable = z.custom<string>(
  (value) => !["object", "function"].includes(typeof value),
  "a string",
);

function parseForkPoint(text: string): RecordOptions["fork"] {
  const [, run, step] = /^(.+):(\d+)$/s.exec(text) ?? [];
  if (!run) throw new HindcastError("Write it as <run>:<step>, such as last:12.");
  return { run, step: Number(step) };
}

function parseFact(text: string, earlier?: Metadata): Metadata {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new HindcastError("Write it as <name>=<value>, such as variant=short-prompt.");
  return { ...earlier, [name]: value };
}

export const captureOptions = projectOptions.extend({
  endpoints: repeated("--env <name>", "a variable that holds a custom endpoint"),
  intercept: flag(
    "",
    "also capture URLs fixed in code, through HTTPS_PROXY and a temporary CA",
    z.union([z.boolean(), strings]),
  ),
  task: flag("<id>", "the task id, which joins runs across sets"),
  metadata: flag(
    { usage: "--meta <name=value>", parse: parseFact, repeats: true },
    "a fact to filter and group runs by",
    z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  ),
  split: flag("<by>", "one run for each trace or conversation", z.enum(["trace", "thread"])),
  idle: flag(
    "<time>",
    "close a run that has been silent for this long (default: 5m)",
    z.union([z.string(), z.number()]),
  ),
  port: flag(
    "<n>",
    "the proxy's port; 0 takes any free one (default: 0 for run, 7979 for proxy and watch)",
    wholeNumber,
  ),
  host: flag("<address>", "listen beyond loopback, such as on 0.0.0.0; every URL then carries a token"),
  token: flag({ usage: "<token>", env: "HINDCAST_PROXY_TOKEN" }, "the token; random if not given"),
  ...grouped("Changing calls", {
    hints: repeated("--hint <hint>", "inject a hint, by its name in .hindcast/hints/ or path", someFixes),
    fixes: repeated("--fix <fix>", "apply a fix, by its name in .hindcast/fixes/ or path", someFixes),
  }),
  env: z.record(z.string(), aVariable).optional(),
  onNote: callback<(message: string) => void>(),
});

export const recordOptions = captureOptions.extend({
  repeat: flag("<n>", "run it this many times, one after another", positiveInteger),
  check: flag("<command>", "a shell command to run after each try; exit status 0 is a success", aCommand),
  ...grouped("Playback and forks", {
    playback: flag("<run>", "answer every call from a recording, with no key", aRun),
    fork: flag(
      { usage: "<run:step>", parse: parseForkPoint },
      "play a recording back up to a step, and go live from there",
      z.strictObject({ run: aRun, step: wholeNumber }),
    ),
    ignore: repeated(
      "<pattern>",
      "text that may differ from the recording",
      z.array(z.union([z.string(), z.instanceof(RegExp, { error: "a RegExp" })])).readonly(),
    ),
    setup: flag("<command>", "a shell command that resets the agent's world before each try", aCommand),
    maxCalls: flag("<n>", "the most live calls, over all tries (default for forks: 200)", wholeNumber),
    maxCost: flag(flags.get(maxCost)!, "the most US dollars to spend on live calls", maxCost.unwrap()),
  }),
  onOutput: callback<(text: string) => void>(),
});
