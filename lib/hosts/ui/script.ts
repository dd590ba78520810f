// The pages work without a script. It adds the keyboard, steps that open in place, drafts and live updates.
//
// It is made of the source of what `client/` exports, which the runtime has turned into JavaScript. So it needs no build
// and no access to wherever Hindcast is installed. In return, a file there holds only exported functions and classes,
// and imports only those of the others, under their own names.

import * as drafts from "./client/drafts.ts";
import * as found from "./client/found.ts";
import * as keys from "./client/keys.ts";
import * as lists from "./client/lists.ts";
import * as main from "./client/main.ts";
import * as morph from "./client/morph.ts";
import * as page from "./client/page.ts";
import * as reader from "./client/reader.ts";

const parts = [drafts, found, keys, lists, main, morph, page, reader].flatMap(Object.values);

export const UI_SCRIPT: string = `${parts.join("\n")}\n${main.start.name}();\n`;
