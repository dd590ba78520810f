#!/usr/bin/env -S deno run -A
/**
 * The `hindcast` command. Run it with `--help` for the list of commands.
 *
 * @module
 */

import { main } from "./lib/hosts/cli/main.ts";

if (import.meta.main) await main(Deno.args);
