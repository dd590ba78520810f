import { Prices } from "../load/prices.ts";
import { projectRedactor } from "../load/project.ts";
import type { OpenedJudge } from "../send/judge/judge.ts";
import type { JudgeOptions, JudgeServices } from "../send/judge/open.ts";
import type { Sender } from "../send/sender.ts";
import { configOf } from "../store/config.ts";

const isOffline = (name: string) => name.trim().toLowerCase() === "offline";

/** The judge that the options give, with the project's secrets hidden from it; none if offline. */
export async function namedJudge(options: JudgeOptions, beside?: Sender): Promise<OpenedJudge | undefined> {
  const { judge = "offline" } = options;
  if (typeof judge === "string" && isOffline(judge)) return undefined;
  const { openJudge } = await import("../send/judge/open.ts");
  const redact = await projectRedactor(options);
  const prices = new Prices((await configOf(options)).prices);
  const services: JudgeServices = { beside, redact, price: (model, usage) => prices.of({ model, usage }) };
  return openJudge(typeof judge === "string" ? judge.trim() : judge, options, services);
}

/** The judge that the options name, or else the config's. `refusal` says why that one may not be asked. */
export async function judgeOrDefault(
  options: JudgeOptions,
): Promise<{ judge?: OpenedJudge; refusal?: string }> {
  if (options.judge !== undefined) return { judge: await namedJudge(options) };
  const { judge = "offline" } = await configOf(options);
  if (isOffline(judge)) return {};
  const { consentTo } = await import("../send/judge/consent.ts");
  const consent = await consentTo(judge.trim(), options);
  return "refusal" in consent ? consent : { judge: await namedJudge({ ...consent.options, judge }) };
}
