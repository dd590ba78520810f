import { count } from "../../model/text.ts";
import type { AuthReport, Endpoint } from "../../send/endpoints.ts";
import { type Block, type Text, toned } from "../../render/blocks.ts";
import { skippedBlocks } from "../../render/skipped.ts";
import { originArgument } from "../../store/approvals.ts";

function credentialText({ status, credential = "", variable }: Endpoint): Text {
  if (status === "ready") return toned("good", credential);
  if (status === "unapproved") return toned("warn", `${credential}, but the address is not approved`);
  if (status === "local") return toned("muted", "none; a local server may need none");
  if (status === "missing") return toned("bad", `missing: set ${variable}`);
  return toned("warn", "none: no provider's own host, so nothing is sent to it");
}

export function authView({ endpoints, skipped }: AuthReport): Block[] {
  const checked = endpoints.some(({ check }) => check);
  const lacking = endpoints.find(({ status }) => status !== "ready" && status !== "local");
  const ready = endpoints.filter(({ status }) => status === "ready").length;
  const summary = endpoints.length
    ? `Credentials are in place for ${ready} of ${count(endpoints.length, "endpoint")}.`
    : "No endpoint found. Set a provider's usual variable, such as OPENAI_API_KEY, or name a captured run.";
  const table: Block = {
    type: "table",
    columns: [
      { title: "endpoint", fit: "keep" },
      { title: "calls", align: "right" },
      { title: "credential", fit: "wrap" },
      ...checked ? [{ title: "check", fit: "wrap" as const }] : [],
    ],
    rows: endpoints.map((endpoint) => [
      endpoint.origin,
      String(endpoint.calls),
      credentialText(endpoint),
      ...checked ? [toned(endpoint.check?.ok ? "good" : "bad", endpoint.check?.message ?? "")] : [],
    ]),
  };
  const origin = originArgument(lacking?.origin ?? "");
  const [label, command] = lacking?.status === "unapproved"
    ? ["If you trust it, approve it", `auth approve ${origin}`]
    : ["If you trust it, say where its credential is", `auth set ${origin} --env <VARIABLE>`];
  return [
    { type: "callout", tone: lacking || !endpoints.length ? "warn" : "good", text: summary },
    ...endpoints.length ? [table] : [],
    ...skippedBlocks(skipped),
    ...lacking ? [{ type: "next" as const, label, command }] : [],
  ];
}

export const views = { auth: authView };
