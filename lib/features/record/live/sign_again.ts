import { HindcastError } from "../../../model/error.ts";
import type { Variables } from "../../../redact/variables.ts";
import type { Edit, HeldRequest } from "../proxy/proxied_request.ts";

const SIGNATURE = /^AWS4-HMAC-SHA256 Credential=(\w+)\/\d+\/([\w-]+)\/([\w-]+)\//;

/** AWS signs a request's body, so an edit is signed anew: only with the very key that the agent used. */
export async function signedAgain(edit: Edit, held: HeldRequest, variables: Variables): Promise<Edit> {
  const [, accessKeyId, region, service] = SIGNATURE.exec(held.headers.authorization ?? "") ?? [];
  if (!accessKeyId) return edit;
  const secretAccessKey = variables.AWS_ACCESS_KEY_ID === accessKeyId && variables.AWS_SECRET_ACCESS_KEY;
  if (!secretAccessKey) {
    throw new HindcastError(
      "An edit would break the call's AWS signature. Put the agent's own key in AWS_ACCESS_KEY_ID and " +
        "AWS_SECRET_ACCESS_KEY, or use a Bedrock API key.",
    );
  }
  const [{ AwsV4Signer }, { hash }] = await Promise.all([import("aws4fetch"), import("node:crypto")]);
  const { url, body } = edit;
  const headers = Object.entries(held.headers).filter(([name]) => name.startsWith("x-amz-"))
    .map((
      [name, value],
    ): [string, string] => [name, name === "x-amz-content-sha256" ? hash("sha256", body) : value]);
  const key = { accessKeyId, secretAccessKey, region, service };
  const signed = await new AwsV4Signer({ ...key, method: held.method, url, body, headers }).sign();
  return { ...edit, headers: Object.fromEntries(signed.headers) };
}
