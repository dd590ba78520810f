// The program that runs a fix's or a hint's file in a child process.

import { serve } from "../isolate/serve.ts";
import { localFixRunner } from "./fix_runner.ts";

export const hostUrl: string = import.meta.url;

if (import.meta.main) await serve(localFixRunner);
