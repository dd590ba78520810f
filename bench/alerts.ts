// Simulates the monitors behind `watch`'s alerts: how often they are wrong, and how soon they are right.
// Usage: alerts.ts [simulations]

import { seededRandom } from "../lib/stats/random.ts";
import { learn, type MonitorState, newMonitor, observe } from "../lib/stats/rate_monitor.ts";
import { median, printTable, quantile } from "./measure.ts";

const SIMULATIONS = Number(Deno.args[0] ?? 200);
const [MONITORS, LEARNED, STEADY, WATCHED] = [40, 200, 1000, 10_000];
const random = seededRandom(1);

/** A monitor after the steady runs. An alert among them is waited out. */
function settled(rate: number, steady = STEADY): MonitorState {
  const monitor = newMonitor();
  for (let run = 0; run < steady || monitor.incident; run++) {
    if (run < LEARNED) learn(monitor, random() < rate);
    else observe(monitor, random() < rate, MONITORS);
  }
  return monitor;
}

function falseAlerts(rateOf: (monitor: number) => number, steady: number): number {
  let alerts = 0;
  for (let at = 0; at < SIMULATIONS * MONITORS; at++) {
    const rate = rateOf(at % MONITORS);
    const monitor = settled(rate, steady);
    for (let run = 0; run < WATCHED; run++) {
      if (observe(monitor, random() < rate, MONITORS)?.state === "started") alerts++;
    }
  }
  return alerts / SIMULATIONS;
}

const usualRates: Record<string, (monitor: number) => number> = {
  "all 0.2%": () => 0.002,
  "all 2%": () => 0.02,
  "all 10%": () => 0.1,
  "all 50%": () => 0.5,
  "0.1% to 30%": (monitor) => 0.001 * 300 ** (monitor / (MONITORS - 1)),
};
printTable(
  `False alerts in ${WATCHED} runs, of ${MONITORS} monitors together (mean of ${SIMULATIONS})`,
  ["Usual rates", `After ${STEADY} steady runs`, `After ${LEARNED}`],
  Object.entries(usualRates).map((
    [name, rateOf],
  ) => [name, falseAlerts(rateOf, STEADY), falseAlerts(rateOf, LEARNED)]),
);

/** The runs until the next change, or Infinity if there is none within `most`. */
function runsUntilChange(monitor: MonitorState, rate: number, most = WATCHED): number {
  for (let run = 1; run <= most; run++) if (observe(monitor, random() < rate, MONITORS)) return run;
  return Infinity;
}

function incidents(from: number, to: number): (string | number)[] {
  const [delays, returns]: number[][] = [[], []];
  let endedEarly = 0;
  for (let at = 0; at < SIMULATIONS * 10; at++) {
    const monitor = settled(from);
    delays.push(runsUntilChange(monitor, to));
    if (!monitor.incident) continue;
    if (runsUntilChange(monitor, to, 1000) < Infinity) endedEarly++;
    else returns.push(runsUntilChange(monitor, from));
  }
  const name = `${from * 100}% to ${to * 100}%`;
  return [name, median(delays), quantile(delays, 0.9), median(returns), 100 * endedEarly / delays.length];
}
printTable(
  `Runs until an alert, after ${STEADY} steady runs (${SIMULATIONS * 10} incidents each)`,
  [
    "Rise",
    "Median",
    "90th percentile",
    "Median until it is called over",
    "% called over within 1,000 bad runs",
  ],
  [[0.02, 0.1], [0.02, 0.5], [0, 0.05], [0.1, 0.2], [0.3, 0.5]].map(([from, to]) => incidents(from, to)),
);
