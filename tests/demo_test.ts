import assert from "node:assert/strict";
import { root } from "./support/cli.ts";

Deno.test("the demo goes from a suite and its causes to a fix that whole tasks gain by", async () => {
  const command = new Deno.Command(Deno.execPath(), {
    args: ["task", "demo"],
    cwd: root,
    env: { NO_COLOR: "1" },
  });
  const { code, stdout, stderr } = await command.output();
  assert.equal(code, 0, new TextDecoder().decode(stderr));
  assert.match(
    new TextDecoder().decode(stdout),
    /scripted[^]*1\. Run the suite[^]*pass\^3[^]*Why they fail[^]*cause explains[^]*Never calls read_file[^]*: improved[^]*\nsuccess .* better[^]*your own/,
  );
});
