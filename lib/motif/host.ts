// The program that runs a motif's file in a child process.

import { serve } from "../isolate/serve.ts";
import { checkMotif, localDetector } from "./detector.ts";

export const hostUrl: string = import.meta.url;

if (import.meta.main) await serve((exported) => localDetector(checkMotif(exported)));
