import { count } from "../../model/text.ts";
import type { AuthReport, Endpoint } from "../../send/endpoints.ts";
import type { Block } from "../../render/blocks.ts";
import { type Text, toned } from "../../render/spans.ts";
import * as block from "../../render/build.ts";
import { skippedBlocks } from "../../render/left_out.ts";
import { originArgument } from "../../store/approvals.ts";

function credentialText({ status, credential = "", variable }: Endpoint): Text {
  if (status === "ready") return toned("good", credential);
  if (status === "unapproved") return toned("warn", `${credential}, but the address is not approved`);
  if (status === "local") return toned("muted", "none; a local server may need none");
  if (status === "missing") return toned("bad", `missing: set ${variable}`);
  return toned("warn", "none: no provider's own host, so nothing is sent to it");
}

function checkText({ check }: Endpoint): Text {
  return toned(check?.ok ? "good" : "bad", check?.message ?? "");
}

function authView({ endpoints, skipped }: AuthReport): Block[] {
  const checked = endpoints.some(({ check }) => check);
  const lacking = endpoints.find(({ status }) => status !== "ready" && status !== "local");
  const ready = endpoints.filter(({ status }) => status === "ready").length;
  const summary = endpoints.length
    ? `Credentials are in place for ${ready} of ${count(endpoints.length, "endpoint")}.`
    : "No endpoint found. Set a provider's usual variable, such as OPENAI_API_KEY, or name a captured run.";
  const origin = originArgument(lacking?.origin ?? "");
  const [label, command] = lacking?.status === "unapproved"
    ? ["If you trust it, approve it", `auth approve ${origin}`]
    : ["If you trust it, say where its credential is", `auth set ${origin} --env <VARIABLE>`];
  return block.all(
    block.callout(lacking || !endpoints.length ? "warn" : "good", summary),
    block.tableOf(endpoints, [
      { title: "endpoint", fit: "keep", cell: ({ origin }) => origin },
      { title: "calls", align: "right", cell: ({ calls }) => String(calls) },
      { title: "credential", fit: "wrap", cell: credentialText },
      checked && { title: "check", fit: "wrap", cell: checkText },
    ]),
    skippedBlocks(skipped),
    lacking && block.next(label, command),
  );
}

export const views = { auth: authView };
