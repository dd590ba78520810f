import { Prices } from "../load/prices.ts";
import { checkedOptions } from "../model/option_check.ts";
import type { Judge } from "../send/judge/judge.ts";
import type { JudgeOptions } from "../send/judge/open.ts";
import type { Sender } from "../send/sender.ts";
import { readConfig } from "../store/config.ts";
import { storeFolder } from "../store/project.ts";
import { JUDGE } from "../features/common/option_types.ts";

const isOffline = (name: string) => name.trim().toLowerCase() === "offline";

/** The judge that the options name, with the project's secrets hidden from it; none if offline. */
export async function namedJudge(options: JudgeOptions, beside?: Sender): Promise<Judge | undefined> {
  options = checkedOptions(options, JUDGE);
  const name = options.judge ?? "offline";
  if (isOffline(name)) return undefined;
  const [{ openJudge }, { projectRedactor }] = await Promise.all([
    import("../send/judge/open.ts"),
    import("../load/project_redactor.ts"),
  ]);
  const prices = new Prices();
  return openJudge(name.trim(), options, {
    beside,
    redact: await projectRedactor(options),
    price: (model, usage) => prices.of({ model, usage }),
  });
}

/** The judge that the options name, or else the config's. `refusal` says why that one may not be asked. */
export async function judgeOrDefault(options: JudgeOptions): Promise<{ judge?: Judge; refusal?: string }> {
  if (options.judge !== undefined) return { judge: await namedJudge(options) };
  const { judge = "offline" } = await readConfig(storeFolder(options));
  if (isOffline(judge)) return {};
  const { consentTo } = await import("../send/judge/consent.ts");
  const consent = await consentTo(judge.trim(), options);
  return "refusal" in consent ? consent : { judge: await namedJudge({ ...consent.options, judge }) };
}
