import { diagnosisView, leadsView, ratingsView } from "./diagnosis.ts";
import { evaluationView } from "./evaluation.ts";
import { chaptersView, cusumView } from "./stages.ts";

export const views = {
  chapters: chaptersView,
  cusum: cusumView,
  diagnosis: diagnosisView,
  evaluation: evaluationView,
  leads: leadsView,
  ratings: ratingsView,
};
