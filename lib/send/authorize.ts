import { HindcastError } from "../model/error.ts";
import type { Variables } from "../store/dotenv.ts";
import type { Credential } from "./credentials.ts";
import type { Target } from "./targets.ts";

const ANTHROPIC_VERSION = "2023-06-01";

/** Recorded headers that change what a model does, or where it runs. The rest describe the agent's connection or its login. */
const MEANINGFUL_HEADER = /^(accept|anthropic-(version|beta|workspace-id)|openai-beta)$/i;

function keyHeader(url: URL, dialect: string, key: string, { variable }: Credential): [string, string] {
  const isToken = variable === "ANTHROPIC_AUTH_TOKEN" || /^(ya29\.|eyJ)/.test(key);
  const isCloud = /\/(projects|model)\//.test(url.pathname);
  if (dialect === "anthropic" && !isToken && !isCloud) return ["x-api-key", key];
  if (dialect === "gemini" && !isToken && (!isCloud || key.startsWith("AIza"))) {
    return ["x-goog-api-key", key];
  }
  const isAzure = /\.azure\.com$/.test(url.hostname) || url.pathname.includes("/openai/deployments/");
  return isAzure && !isToken ? ["api-key", key] : ["authorization", `Bearer ${key}`];
}

async function signForAws(url: URL, init: RequestToSign, secretAccessKey: string, variables: Variables = {}) {
  const { AwsV4Signer } = await import("aws4fetch");
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SESSION_TOKEN: sessionToken, AWS_REGION } = variables;
  if (!accessKeyId) throw new HindcastError("AWS_SECRET_ACCESS_KEY is set, but AWS_ACCESS_KEY_ID is not.");
  const region = url.hostname.match(/\.([a-z]{2}(?:-[a-z]+)+-\d)\./)?.[1] ?? AWS_REGION ?? "us-east-1";
  const options = { accessKeyId, secretAccessKey, sessionToken, region, service: "bedrock" };
  return (await new AwsV4Signer({ url: url.href, ...init, ...options }).sign()).headers;
}

export interface RequestToSign {
  method: string;
  headers: Record<string, string>;
  body?: string;
}

/** The headers of a request, with its credential in the place where its API looks for one. */
export async function authorize(
  { url, dialect, credential }: Target,
  request: RequestToSign,
): Promise<Headers> {
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (dialect === "anthropic") headers["anthropic-version"] = ANTHROPIC_VERSION;
  for (const [name, value] of Object.entries(request.headers)) {
    if (MEANINGFUL_HEADER.test(name) && /^[ -~]*$/.test(value)) headers[name.toLowerCase()] = value;
  }
  if (!credential) return new Headers(headers);
  const key = await credential.value();
  // `Headers` would refuse it too, but with the key in its message.
  if (!/^[ -~]+$/.test(key)) {
    throw new HindcastError(`The credential from ${credential.from} is not one line of ASCII.`);
  }
  if (credential.variable === "AWS_SECRET_ACCESS_KEY") {
    return signForAws(url, { ...request, headers }, key, credential.variables);
  }
  return new Headers([...Object.entries(headers), keyHeader(url, dialect, key, credential)]);
}
