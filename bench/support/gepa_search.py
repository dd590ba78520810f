"""Runs gepa with its defaults on the agent and proposer that bench/improve.ts serves."""

import json
import sys
import urllib.request

import gepa
from gepa.core.adapter import EvaluationBatch

url, prompt, searches = sys.argv[1:]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Desk:
    def __init__(self, seed):
        self.seed = seed

    def ask(self, ask, **fields):
        with direct.open(url, json.dumps({"seed": self.seed, "ask": ask, **fields}).encode()) as reply:
            return json.load(reply)

    def evaluate(self, batch, candidate, capture_traces=False):
        scores = self.ask("run", prompt=candidate["system"], tasks=batch)
        return EvaluationBatch(outputs=scores, scores=scores, trajectories=scores if capture_traces else None)

    def make_reflective_dataset(self, candidate, eval_batch, components_to_update):
        return {"system": [{"Feedback": score} for score in eval_batch.scores]}

    def propose_new_texts(self, candidate, reflective_dataset, components_to_update):
        return {"system": f"{candidate['system']}\n{self.ask('edit')}"}

    def is_done(self, state):
        scores = state.program_full_scores_val_set
        return self.ask("stop", prompt=state.program_candidates[scores.index(max(scores))]["system"])


class Quiet:
    def log(self, message):
        pass


for seed in range(1, int(searches) + 1):
    desk = Desk(seed)
    tasks = {"trainset": list(range(10)), "valset": list(range(10, 20))}
    gepa.optimize({"system": prompt}, **tasks, adapter=desk, stop_callbacks=desk.is_done, logger=Quiet(), seed=seed)
