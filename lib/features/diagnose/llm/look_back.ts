import pMap from "p-map";
import { sum } from "../../../stats/mean.ts";
import type { Chapter } from "../chapter.ts";
import type { JudgeSession } from "../judge_session.ts";
import { bestPerStep, type Lead, likeliestFirst } from "../lead.ts";
import { listCandidates } from "./candidates.ts";
import { chooseAmong } from "./choice.ts";

const FINALISTS = 10;
const OFFLINE_FINALISTS = 3;
/** How much the offline ranking counts beside the judge, which counts as 1. */
const PRIOR_POWER = 0.7;
/** Added to each side's chance, so that neither can rule a step out alone. */
const DOUBT = { judge: 0.05, prior: 0.02 };
/** A candidate that the final choice rejects keeps this share of its score. */
const PASSED_OVER = 0.1;
const NO_MISTAKE =
  "The judge found no mistake that was left standing, so these steps are the offline ranking's.";

/** Multiplies the two opinions. They err differently, so a step that both find likely beats the favourite of either. */
function withPrior(judged: readonly Lead[], prior: readonly Lead[]): Lead[] {
  const chances = new Map(prior.map(({ step, score }) => [step, score]));
  const weighed = (lead: Lead, confidence: number) => ({
    ...lead,
    score: (confidence + DOUBT.judge) * ((chances.get(lead.step) ?? 0) + DOUBT.prior) ** PRIOR_POWER,
  });
  const leads = bestPerStep([
    ...judged.map((lead) => weighed(lead, lead.score)),
    ...prior.map((lead) => weighed(lead, 0)),
  ]);
  const total = sum(leads.map(({ score }) => score));
  return leads.map((lead) => ({ ...lead, score: lead.score / total }));
}

/** The best candidates, the agents' own instructions that they were traced to, and the offline favourites. */
function finalistsOf(candidates: readonly Lead[], prior: readonly Lead[]): Lead[] {
  const best = candidates.slice(0, FINALISTS);
  const instructions = best.flatMap(({ step, causedBy }) => {
    const instruction = prior.find((lead) => lead.step === causedBy);
    return instruction ? { ...instruction, why: `It led to step ${step}.` } : [];
  });
  const all = [...best, ...instructions, ...prior.slice(0, OFFLINE_FINALISTS)];
  return all.filter(({ step }, at) => all.findIndex((lead) => lead.step === step) === at);
}

function listInChapters(session: JudgeSession, chapters: readonly Chapter[], prior: readonly Lead[]) {
  session.expect(chapters.length + Number(chapters.length > 1));
  const { concurrency } = session.judge;
  return pMap(likeliestFirst(chapters, prior), (chapter) => listCandidates(session, chapter), {
    concurrency,
  });
}

/**
 * Lists candidates in the `whole` run, if that is given and the judge can read it. Otherwise it lists them in every
 * chapter at once, then chooses among them. `prior` is the offline ranking, best first.
 */
export async function lookBackWithLlm(
  session: JudgeSession,
  chapters: readonly Chapter[],
  prior: readonly Lead[],
  whole?: Chapter,
): Promise<Lead[]> {
  let listings = whole && chapters.length > 1 ? await listInChapters(session, [whole], prior) : [];
  const isSettled = listings[0] || session.waiting || session.stopped || session.judge.dryRun;
  if (!listings.length || !isSettled) listings = await listInChapters(session, chapters, prior);
  const repaired = new Set(listings.flatMap((listing) => listing?.repaired ?? []));
  const isOpen = ({ step }: Lead) => !repaired.has(step);
  const candidates = bestPerStep(listings.flatMap((listing) => listing?.leads ?? [])).filter(isOpen);

  const finalists = finalistsOf(candidates, prior.filter(isOpen));
  const chosen = listings.length > 1 && finalists.length > 1 && !session.waiting && !session.stopped
    ? await chooseAmong(session, finalists)
    : undefined;
  if (!candidates.length && !chosen && listings.every(Boolean)) session.notes.push(NO_MISTAKE);
  const passedOver = candidates.map((lead) => ({ ...lead, score: lead.score * PASSED_OVER }));
  // A step that the judge calls repaired keeps its offline share, as people often blame it all the same.
  return withPrior(chosen ? [...chosen, ...passedOver] : candidates, prior);
}
