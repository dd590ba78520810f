import { withoutUndefined } from "../../../model/json.ts";
import { groupDigits } from "../../../model/text.ts";
import { benjaminiHochberg } from "../../../stats/benjamini_hochberg.ts";
import { holm } from "../../../stats/holm.ts";
import { sum } from "../../../stats/mean.ts";
import type { Budget, Measure } from "../types.ts";
import type { Measurement } from "./measure.ts";
import type { Quantity } from "./quantities.ts";

/** The most that all measures together risk of a false alarm. It leaves a margin under the promised 5%. */
const FALSE_ALARMS = 0.04;
/** Where single tasks are tested too, the families but success keep this much of their risk, and the sum is 5%. */
const SHARE_BESIDE_TASKS = 0.75;
const MOST_FOR_ONE_FAMILY = 0.025;

/** Each family is corrected by itself, so that a fall in success is not lost among dozens of tool shares. */
const FAMILY_WEIGHTS = { success: 2, gate: 1, behaviour: 1, time: 0 };
type Family = keyof typeof FAMILY_WEIGHTS;

function allowedRise({ type }: Quantity, budget: Budget): number | undefined {
  return type === "tokens" || type === "cost" || type === "time" ? budget[type] : undefined;
}

/** Time says more about the provider than about the agent, so without a budget it decides nothing. */
function familyOf(quantity: Quantity, budget: Budget): Family {
  if (quantity.type === "success") return "success";
  if (quantity.severity === "error" || allowedRise(quantity, budget) !== undefined) return "gate";
  return quantity.type === "time" ? "time" : "behaviour";
}

function isWorse({ quantity, effect }: Measurement, budget: Budget): boolean {
  if (quantity.type === "success") return effect.value < 0;
  if (quantity.severity === "error") return effect.value > 0;
  return effect.value > 1 + (allowedRise(quantity, budget) ?? Infinity) + 1e-9;
}

function summaryOf({ quantity: { form, label, type }, before, after, effect }: Measurement): string {
  const percent = (share: number) =>
    `${share < 0.1 ? Number((share * 100).toFixed(1)) : groupDigits(share * 100)}%`;
  const change = effect.value - (form === "size" ? 1 : 0);
  if (Math.abs(change) < 1e-9) return `${label} did not change`;
  const moved = `${label} ${change > 0 ? "rose" : "fell"}`;
  if (form === "size") return `${moved} by ${percent(Math.abs(change))}`;
  const write = form === "count" || type === "confidence" ? (amount: number) => amount.toFixed(2) : percent;
  return `${moved} from ${write(before.value)} to ${write(after.value)}`;
}

/** Decides which measurements are beyond noise, and which are for the worse. `successFell` is a sequential verdict. */
export function judge(
  measurements: Measurement[],
  budget: Budget,
  { testsTasks, successFell }: { testsTasks: boolean; successFell?: boolean },
): Measure[] {
  // What cannot vary cannot raise a false alarm, so it takes no share of the risk.
  const varying = measurements.filter(({ varies }) => varies);
  const families = Map.groupBy(varying, ({ quantity }) => familyOf(quantity, budget));
  const levelOf = (family: Family) => {
    const weights = sum([...new Set([family, ...families.keys()])].map((name) => FAMILY_WEIGHTS[name]));
    if (family === "time") return 0.01;
    const level = Math.min(MOST_FOR_ONE_FAMILY, FALSE_ALARMS * FAMILY_WEIGHTS[family] / weights);
    return testsTasks && family !== "success" ? level * SHARE_BESIDE_TASKS : level;
  };
  const corrected = (members: Measurement[], correct: (pValues: number[]) => number[]) =>
    correct(members.map(({ p }) => p)).map((p, at) => [members[at], p] as const);
  const strict = new Map([...families.values()].flatMap((members) => corrected(members, holm)));
  const exploring = new Map(corrected(varying, benjaminiHochberg));

  return measurements.map((measured) => {
    const { quantity, before, after, effect, p } = measured;
    const family = familyOf(quantity, budget);
    const isSettled = family === "success" && successFell !== undefined && effect.value < 0;
    const significant = isSettled ? successFell : (strict.get(measured) ?? 1) <= levelOf(family);
    const regression = significant && isWorse(measured, budget);
    return withoutUndefined({
      type: quantity.type,
      name: quantity.name,
      summary: summaryOf(measured) + (regression && quantity.form === "size" ? ", which is over budget" : ""),
      material: regression || (significant && quantity.type !== "time"),
      regression,
      significant,
      severity: quantity.severity,
      scale: quantity.form === "size" ? "ratio" : "difference",
      before,
      after,
      effect,
      p,
      q: exploring.get(measured) ?? 1,
      detectable: measured.detectable(levelOf(family) / (families.get(family)?.length ?? 1)),
    });
  });
}
