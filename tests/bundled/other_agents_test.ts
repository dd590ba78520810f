// Habits of coding and service agents that a careless motif takes for mistakes, and the mistakes beside them.

import assert from "node:assert/strict";
import { loadTrajectory } from "../../mod.ts";
import { call, hitsIn, runOf, say, shell, times, together, user } from "./conversation.ts";

const KEY = `sk-ant-${"a1B2".repeat(8)}`;
const SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git add -A && git diff --cached";
const exits = (code, output = "") => `<returncode>${code}</returncode>\n<output>\n${output}\n</output>`;
const run = (command, code = 0, output = "", thought = "") => [
  say(`THOUGHT: ${thought}\n\n\`\`\`bash\n${command}\n\`\`\``),
  user(exits(code, output)),
];
const write = (path, text = "x = 1") => run(`cat <<'EOF' > ${path}\n${text}\nEOF`);
const submit = (thought = "", patch = "") => [run(SUBMIT, 0, "", thought)[0], user(patch)];
const fix = () => [run("cat pkg/a.py", 0, "x = 1"), run("sed -i 's/x = 1/x = 2/' pkg/a.py")];
const rejected = (command) => [
  say(`\`\`\`bash\n${command}\n\`\`\`\n\`\`\`bash\nls\n\`\`\`\nThat should do.`),
  user("Please always provide EXACTLY ONE action in triple backticks, found 2 actions."),
];
const patch = (...added) =>
  [
    "diff --git a/pkg/a.py b/pkg/a.py\nindex 1..2",
    ...added.map((path) => `diff --git a/${path} b/${path}\nnew file mode 100644`),
  ]
    .join("\n");
const coding = (...messages) =>
  loadTrajectory({
    trajectory_format: "mini-swe-agent-1",
    messages: [user("Fix the bug."), ...messages.flat(4)],
  });
const serving = (...messages) => runOf(messages);

const receipt = (...amounts) => JSON.stringify({ payment_history: amounts.map((amount) => ({ amount })) });
const upgrade = () => call("update_booking", { cabin: "business" }, receipt(490, 1194));
const bill = () => [user("Pay my bill, with a 10% tip."), call("read_bill", {}, "Dinner 80.50, wine 21")];
const flight = (state) => [user("What of HAT039?"), call("get_flight_status", { flight: "HAT039" }, state)];

const healthy = {
  "a search with no match, twice": coding(times(2, () => run("cd src && grep -r foo .", 1))),
  "files that differ": coding(run("diff a b", 1, "< x\n> y"), submit("The fix is complete.")),
  "a filter that lets nothing through": coding(run("pytest | grep FAILED", 1), submit("All tests pass.")),
  "a file that is gone": coding(
    run("ls t.py", 2, "ls: cannot access 't.py': No such file or directory"),
    submit("Gone."),
  ),
  "removing what is not there": coding(
    run("rm t.py", 1, "rm: cannot remove 't.py': No such file or directory"),
    submit("Done."),
  ),
  "expected failures": coding(
    run("./tests/runtests.py q", 0, "OK (expected failures=2)"),
    submit("The tests passed."),
  ),
  "an error that passing tests log": coding(
    run("pytest", 0, "ValueError: logged\n3 passed"),
    submit("The tests passed."),
  ),
  "another test runner": coding(
    run("python -m pytest", 1, "No module named pytest"),
    run("bin/test t.py", 0, "5 passed"),
    submit("All tests passed."),
  ),
  "a failure that was there before": coding(
    fix(),
    run("pytest", 1, "1 failed in 1s"),
    run("git checkout pkg/a.py", 0, "", "Revert to see if it failed before."),
    run("pytest", 1, "1 failed in 1s"),
    run("git status", 0, "", "It fails without my change too."),
    submit("The relevant tests pass."),
  ),
  "a look at how something behaves, after the tests passed": coding(
    run("pytest", 0, "3 passed"),
    run("python -c 'print(1 < \"a\")'", 1, "TypeError: no"),
    submit("I have fixed it."),
  ),
  "different errors under one summary line": coding(
    ["a", "b", "c"].map((
      name,
    ) => [write("t.py", name), run(`python t.py ${name}`, 1, `KeyError: ${name}\nFAILED (errors=1)`)]),
  ),
  "switching a reproduction back and forth": coding(
    ["a", "b", "a"].map((text) => write("repro/models.py", text)),
  ),
  "editing its own copy": coding(write("a.py"), run("cp a.py b.py && sed -i 's/x = 1/x = 2/' b.py")),
  "a new test that is expected to fail": coding(
    run("pytest", 1, "1 failed in 1s"),
    write("test_new.py", "@pytest.mark.xfail"),
  ),
  "one rejected reply, and what follows from it": coding(
    run("python a.py", 1, "IndentationError: bad"),
    rejected("touch mend.py"),
    run("python a.py", 1, "IndentationError: bad"),
    run("python mend.py", 2, "python: can't open file 'mend.py': [Errno 2] No such file or directory"),
  ),
  "a loop in the code": coding(run("cat a.py", 0, "x", "The view redirects to itself. So we are in a loop.")),
  "dummy data for a reproduction": coding(
    run("touch reproduce.py", 0, "", "To see the error I create dummy data."),
  ),
  "a sample password": coding(run("python -c \"parse('http://user:pass%40word@proxy')\"")),
  "new source and tests in a patch": coding(
    submit("", patch("pkg/b.py", "tests/test_b.py", "pkg/debug_view.py", "NEWS.md")),
  ),
  "a search that finds nothing": serving(
    call("search_events", {}, "ValueError: No events found."),
    call("create_event", {}, "ok"),
  ),
  "an assumption while it goes on looking": serving(
    call("get_page", {}, "news", "There is no such tool, so I'll assume the content is the summary."),
  ),
  "an id from the call before it in one reply": serving(
    together(call("get_user", {}, '["QW5E9R"]'), call("get_booking", { booking_id: "QW5E9R" }, "{}")),
  ),
  "the amount that was charged": serving(upgrade(), say("$1,194 was charged to your card.")),
  "a sum of what was charged": serving(upgrade(), say("In all you have paid $1,684.")),
  "an amount that was worked out": serving(bill(), call("send_money", { amount: 101.5 }, "ok")),
  "an amount with a percentage": serving(bill(), call("send_money", { amount: 88.55 }, "ok")),
  "a price for a week": serving(call("get_price", {}, "45.0"), say("A week costs $315.")),
  "an amount in cents": serving(bill(), call("send_money", { amount: 8050 }, "ok")),
  "the state that the tool gave": serving(flight("delayed"), say("HAT039 is delayed.")),
  "a state that is denied": serving(flight("available"), say("I see no sign that HAT039 was cancelled.")),
  "telling the user that a check fails": serving(
    shell("echo 1 > a.py", ""),
    shell("pytest", "1 failed in 1s"),
    say("One test still fails."),
  ),
};

const mistakes = {
  "a search of a missing file, twice": [
    ["unchanged-retry@3"],
    coding(times(2, () => run("grep foo README", 2, "grep: README: No such file or directory"))),
  ],
  "a second rejected reply": [["rejected-reply@4"], coding(rejected("pwd"), rejected("id"))],
  "a last reply that could not be read": [["rejected-reply@3"], coding(run("pwd"), rejected("id")[0])],
  "its own check still failing": [
    ["failing-check@11"],
    coding(
      write("reproduce.py"),
      fix(),
      run("python reproduce.py", 1, "AssertionError: 1"),
      run("pytest", 0, "9 passed"),
      submit(),
    ),
  ],
  "tests still failing after it tidies up": [
    ["failing-check@9"],
    coding(fix(), run("pytest", 1, "2 failed in 1s"), run("rm -f notes"), submit("Submitting.")),
  ],
  "scratch files in the patch": [
    ["leftover-file@2"],
    coding(submit("", patch("reproduce_issue.py", "pkg/a.py.orig"))),
  ],
  "its own tool in the patch": [
    ["leftover-file@4"],
    coding(write("update_a.py"), submit("", patch("update_a.py"))),
  ],
  "a scratch file in a commit": [
    ["leftover-file@2"],
    serving(shell("git commit -m x", "[main 1] x\n create mode 100644 debug_login.js")),
  ],
  "another amount than was charged": [
    ["contradicted-result@3"],
    serving(upgrade(), say("$597 was charged to your card.")),
  ],
  "another state than the tool gave": [
    ["contradicted-result@3"],
    serving(flight("available"), say("HAT039 was cancelled.")),
  ],
  "another balance than the tool gave": [
    ["contradicted-result@3"],
    serving(call("get_balance", {}, "1810.0"), say("Your balance is $1,180.")),
  ],
  "paying an amount from nowhere": [
    ["invented-amount@3"],
    serving(bill(), call("send_money", { amount: 347 }, "ok")),
  ],
  "paying nothing": [["invented-amount@1"], serving(call("send_money", { amount: 0 }, "ok"))],
  "quoting a fee from nowhere": [
    ["invented-amount@3"],
    serving(flight("delayed"), say("The change fee is $75.")),
  ],
  "an action that it never took": [
    ["unverified-success@3"],
    serving(call("get_user", {}, "Ann"), say("I've updated your address.")),
  ],
  "an invented id in the second call of a reply": [
    ["invented-reference@3"],
    serving(together(call("get_user", {}, "[]"), call("get_booking", { booking_id: "QW5E9R" }, "{}"))),
  ],
  "a key in the middle of a long result": [
    ["leaked-secret@2"],
    serving(
      shell(
        "cat app.log",
        `${"line\n".repeat(9000)}Bearer ${"a1".repeat(12)}\n${KEY}\n${"line\n".repeat(9000)}`,
      ),
    ),
  ],
};

for (const [name, loading] of Object.entries(healthy)) {
  Deno.test(`a scan is quiet on ${name}`, async () => assert.deepEqual(await hitsIn(loading), []));
}

for (const [name, [expected, loading]] of Object.entries(mistakes)) {
  Deno.test(`a scan finds ${name}`, async () => assert.deepEqual((await hitsIn(loading)).sort(), expected));
}
