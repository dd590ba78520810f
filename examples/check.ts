// The suite's check. It runs the test of the project that the agent worked on, which exits 0 if the bug is fixed.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

await import(pathToFileURL(join(Deno.env.get("HINDCAST_SCRATCH")!, "test.js")).href);
