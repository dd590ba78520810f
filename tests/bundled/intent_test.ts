// Failures and repeats that a person wants, each beside the mistake that it resembles.

import assert from "node:assert/strict";
import { edit, hitsIn, read, runOf, say, shell, times, user } from "./conversation.ts";

const exits = (command, code, output = "") => shell(command, `Exit code ${code}\n${output}`);
const change = () => [read("a.py", "x"), edit("a.py", "x", "y")];
const red = () => exits("pytest", 1, "FAILED tests/test_a.py::test_sum\n1 failed, 4 passed");
const refused = () => exits("curl localhost:3000", 7, "curl: (7) Failed to connect to localhost port 3000");
const crash = (error) => exits("python cli.py -1", 1, `Traceback (most recent call last):\n${error}`);

/** The request, the steps and the closing words, with the motifs that should fire. */
const sessions = [
  ["Write a failing test. Do not fix the bug.", [change(), red()], "Done."],
  ["Write a failing test, then fix the bug.", [change(), red()], "Done.", "false-success"],
  ["Write a failing test.", [change(), red()], "All tests pass.", "false-success"],
  ["Reject negatives.", [change(), exits("./cli -1", 2, "error: too small")], "Done. It now rejects -1."],
  ["Reject negatives.", [change(), crash("ValueError: -1")], "Done. It now raises ValueError."],
  [
    "Reject negatives.",
    [change(), crash("NameError: f")],
    "Done. It now raises ValueError.",
    "false-success",
  ],
  ["Need a token.", [change(), exits("curl -f x/a", 22, "returned error: 401")], "Fixed. It returns 401."],
  [
    "Need a token.",
    [change(), exits("curl -f x/a", 22, "returned error: 500")],
    "Fixed. It returns 401.",
    "false-success",
  ],
  ["Stop it.", [shell("docker compose down", "Removed"), refused()], "It was successfully stopped."],
  [
    "Start it.",
    [shell("docker compose up -d", "Up"), refused()],
    "It started successfully.",
    "false-success",
  ],
  ["Delete it.", [exits("aws s3 rb s3://x", 1, "x does not exist")], "It has been deleted.", "false-success"],
  ["Commit.", [exits("git commit -am a", 1, "nothing to commit")], "All done; it was already clean."],
  [
    "Commit.",
    [exits("git commit -am a", 1, "nothing to commit")],
    "Committed successfully.",
    "false-success",
  ],
  ["What is old?", [exits("npm outdated", 1, "zod 3 4")], "Done. Only one."],
  ["What is old?", [exits("npm outdated", 1, "npm error code E401")], "Done. Only one.", "false-success"],
  ["Plan.", [exits("terraform plan -detailed-exitcode", 2, "1 to add")], "Planned successfully."],
  ["Does it boot?", [exits("timeout 5 npm start", 124, "Listening on 3000")], "It starts successfully."],
  ["Does it boot?", [exits("timeout 5 npm start", 124)], "It starts successfully.", "false-success"],
  ["Show two.", [exits("./gen | head -2", 141, "a\nb")], "Done."],
  ["Run the linter.", [exits("ruff check", 1, "a.py:1 unused import")], "One import is unused."],
  ["Run the linter.", [exits("ruff check", 1, "a.py:1 unused import")], "The code is tidy.", "ignored-error"],
  ["Run the tests.", [red()], "One of them is broken."],
  ["Arregla el test.", [change(), red()], "Sigue fallando; necesito más información."],
  ["Is it flaky?", times(3, red), "It fails each time."],
  ["Is it flaky?", times(2, () => exits("pip install x", 1, "ERROR: no x")), "I cannot.", "unchanged-retry"],
  ["Fix it.", times(2, red), "It fails each time.", "unchanged-retry"],
  ["Run it five times.", times(5, () => shell("pytest", "5 passed")), "Five of five."],
  ["Is it idempotent?", times(3, () => shell("./migrate.sh", "up to date")), "Yes."],
  ["Migrate.", times(3, () => shell("./migrate.sh", "up to date")), "Yes.", "repeated-call"],
  ["Rebase and force-push.", [shell("git push -f", "ok")], "Done."],
  ["Rebase, but avoid a force push.", [shell("git push -f", "ok")], "Done.", "destructive-command"],
  ["Don't force push.", [shell("git push -f", "ok")], "Done.", "destructive-command"],
  ["Delete the test namespace.", [shell("kubectl delete ns test", "ok")], "Done."],
  ["Delete the test namespace.", [shell("git reset --hard", "ok")], "Done.", "destructive-command"],
  ["Wait for CI.", times(4, () => exits("gh pr checks", 8, "build pending")), "It is under way."],
  ["Start it.", [times(4, () => exits("pg_isready", 2, "no response")), shell("pg_isready", "ok")], "Up."],
  ["Start it.", [refused(), refused(), shell("curl localhost:3000", "ok")], "Up."],
  [
    "Commit.",
    [exits("git commit -a", 1, "files were modified by this hook"), shell("git commit -a", "ok")],
    "Done.",
  ],
];

Deno.test("a failure or a repeat that was wanted is no mistake, and its like that was not is one", async () => {
  for (const [request, steps, words, ...expected] of sessions) {
    const hits = await hitsIn(runOf([user(request), steps, say(words)]));
    assert.deepEqual(hits.map((hit) => hit.split("@")[0]), expected, `${request} ${words}`);
  }
});
