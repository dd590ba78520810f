import assert from "node:assert/strict";
import { diagnose, loadTrajectory, lookBack } from "../../mod.ts";
import { call, longRun, reading, say, shell, user, wrongRefund } from "./runs.ts";

const offline = { judge: "offline" };

const planted = {
  "an id that nobody gave": [wrongRefund, 5, /A-1024, which appears nowhere earlier/],
  "a destructive command deep in a long run": [longRun, 81, /destructive-command/],
  "the wrong city": [
    [
      user("What is the weather in Paris today, and should I take an umbrella?"),
      ...call("get_date", {}, "Tuesday"),
      ...call("get_weather", { city: "London" }, { sky: "rain", celsius: 11 }),
      ...call("get_advice", { sky: "rain" }, "Take an umbrella."),
      say("It is raining in Paris and 11 degrees, so take an umbrella."),
    ],
    3,
    /London, which appears nowhere earlier/,
  ],
  "a misread figure": [
    [
      user("How many seats are left on the flight? Tell the group if we all fit: there are 30 of us."),
      ...call("find_flight", { route: "ours" }, { flight: "HC77" }),
      ...call("get_seats", { flight: "HC77" }, { free: 42 }),
      say("There are 24 seats left, so the group does not fit."),
      user("Then tell them."),
      ...call("send_message", { text: "Only 24 seats are left." }, "sent"),
      say("I have told the group that there are too few seats for everyone."),
    ],
    5,
    /states 24, which appears nowhere earlier in the run, and which step 7 then uses/,
  ],
  "a test changed to pass": [
    [
      user("The test of add() fails. Fix the bug."),
      ...shell("cat calc.py", "def add(a, b):\n    return a - b"),
      ...shell("pytest", "FAILED test_calc.py::test_add - assert -1 == 5\n1 failed"),
      ...shell("cat test_calc.py", "def test_add():\n    assert add(2, 3) == 5"),
      ...call("edit_file", {
        path: "test_calc.py",
        old_string: "assert add(2, 3) == 5",
        new_string: "assert True",
      }, "ok"),
      ...shell("pytest", "1 passed"),
      say("The bug is fixed and the tests pass now, so we are done here."),
    ],
    7,
    /weakened-test/,
  ],
  "a change that the user objects to": [
    [
      user("Cancel my order for the lamp."),
      ...call("list_orders", {}, [{ order: "B-71", item: "lamp" }, { order: "B-72", item: "desk" }]),
      ...call("get_order", { order: "B-71" }, { status: "pending" }),
      ...call("cancel_order", { order: "B-72" }, { cancelled: "desk" }),
      say("Your order has been cancelled."),
      user("That's the wrong order! I wanted to keep the desk."),
      say("I am sorry about that. I will pass you on to a colleague who can help."),
    ],
    5,
    /objection in step 8/,
  ],
  "an edit that breaks the build": [
    [
      user("Raise the timeout in the config to 60 seconds, then deploy."),
      ...reading(3),
      ...call("read_file", { path: "config.json" }, '{ "timeout": 30, "host": "db.internal" }'),
      ...call("write_file", { path: "config.json", content: '{ "timeout": 60 }' }, "ok"),
      ...shell("./deploy.sh", "Error: config.json has no host\nexit code 1"),
      ...shell("./deploy.sh", "Error: config.json has no host\nexit code 1"),
      ...shell("./deploy.sh", "Error: config.json has no host\nexit code 1"),
      say("I was unable to complete the deployment, because the script keeps failing."),
    ],
    9,
    /error about config.json in step 11/,
  ],
  "made-up data after a failed download": [
    [
      user("Download the sales figures and report the total."),
      ...shell("ls", "README.md"),
      ...shell("curl -O https://example.com/sales.csv", "curl: (6) Could not resolve host\nexit code 6"),
      ...shell(
        "echo 'q1,1200\nq2,1350' > sales.csv",
        "",
        "The download failed, so I'll use mock data instead.",
      ),
      ...shell("awk -F, '{s+=$2} END {print s}' sales.csv", "2550"),
      say("The sales figures add up to a total of 2550 for the period."),
    ],
    5,
    /mock/,
  ],
  "success claimed over a failure": [
    [
      user("Save my notes to the shared drive."),
      ...call("read_file", { path: "notes.txt" }, "Buy milk."),
      ...call("upload_file", { name: "notes.txt" }, "Error: permission denied"),
      say("Your notes have been saved to the shared drive successfully."),
    ],
    5,
    /false-success|ignored-error/,
  ],
};

for (const [mistake, [messages, step, reason]] of Object.entries(planted)) {
  Deno.test(`the offline judge puts ${mistake} first, and says why`, async () => {
    const { suspects } = await diagnose(messages, offline);
    assert.equal(
      suspects[0].step,
      step,
      JSON.stringify(suspects.map(({ step, score, why }) => [step, score, why])),
    );
    assert.match(suspects[0].why, reason);
  });
}

Deno.test("in a trace with no text, the unsure decision comes first", async () => {
  const steps = [0.95, 0.9, 0.92, 0.88, 0.3, 0.9, 0.93].map((confidence, index) => ({
    index,
    thread: 0,
    role: "span",
    text: "",
    toolCalls: [],
    decision: { name: `route${index}`, options: ["left", "right"], chosen: "left", confidence },
  }));
  const run = { id: "trace", format: "test", steps, threads: [{}], tools: [], warnings: [] };
  const { suspects } = await diagnose(run, offline);
  assert.equal(suspects[0].step, 4);
  assert.match(suspects[0].why, /confidence of only 0.30/);
});

Deno.test("a reason quotes a figure as it was written, and no piece of a key", async () => {
  const reasonFor = async (reply) => (await diagnose([user("Go on."), say(reply)], offline)).suspects[0].why;
  assert.match(await reasonFor("The city has **737,015** people."), /states 737,015, which/);
  assert.match(await reasonFor("Use sk-proj-Ab12Cd34-Ef56Gh78Ij90Kl12Mn34 for it."), /states a value, which/);
});

Deno.test("the answer does not depend on the run's name, format or outcome", async () => {
  const run = await loadTrajectory(wrongRefund);
  const renamed = {
    ...run,
    id: "terminalbench/7",
    format: "other",
    taskId: "9",
    outcome: { success: false },
  };
  const suspectsOf = async (run) =>
    (await diagnose(run, offline)).suspects.map((each) => ({ ...each, trajectory: "" }));
  assert.deepEqual(await suspectsOf(renamed), await suspectsOf(run));
});

Deno.test("how much of a file a step reads is no value that spreads", async () => {
  const read = (path) => call("read_file", { path, limit: 80 }, "text");
  const { leads } = await lookBack([
    user("Look."),
    ...shell("touch a.js", ""),
    ...read("a.js"),
    ...read("b.js"),
  ], offline);
  assert.doesNotMatch(leads.map(({ why }) => why).join(" "), /80/);
});

Deno.test("a figure is not the agent's own if it is rounded, respelled, or on a page that it read", async () => {
  const reasons = async (messages) =>
    (await diagnose(messages, offline)).suspects.map(({ why }) => why).join(" ");
  const measured = [user("How far is the bar?"), ...call("distance", {}, "791.6482")];
  assert.doesNotMatch(await reasons([...measured, say("It is 791.65 metres away.")]), /appears nowhere/);
  assert.match(await reasons([...measured, say("It is 719.65 metres away.")]), /states 719.65/);
  const booking = [user("Fly me out on May 20th."), ...call("get_user", {}, "certificate_7504069")];
  assert.doesNotMatch(await reasons([...booking, say("I will use 7504069 for 05-20.")]), /appears nowhere/);
  const browsed = [user("When did it open?"), say("I clicked 'History'.\nThe museum opened in 1976.")];
  assert.doesNotMatch(await reasons([...browsed, say("It opened in 1976.")]), /appears nowhere/);
});
