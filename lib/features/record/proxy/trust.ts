import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import type { Variables } from "../../../redact/variables.ts";

/** Where clients look for certificates. These add to the usual roots. */
const ADDING = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];
/** These replace them. */
const REPLACING = [
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "CODEX_CA_CERTIFICATE",
];

function bundleIn(variables: Variables, name: string): string[] {
  const path = variables[name];
  return path && statSync(path, { throwIfNoEntry: false })?.isFile() ? [readFileSync(path, "utf8")] : [];
}

function usualRoots(): string[] {
  return [...new Set([...tls.rootCertificates, ...tls.getCACertificates("system")])];
}

/** Whatever any of the user's clients would trust, since the proxy calls in their place. */
export function trustedCertificates(variables: Variables): string[] {
  return [
    ...usualRoots(),
    ...new Set([...ADDING, ...REPLACING].flatMap((name) => bundleIn(variables, name))),
  ];
}

/** Writes bundles that hold `certificate` after what each variable trusted before, and gives the variables. */
export function trustSettings(
  certificate: string,
  variables: Variables,
  folder: string,
): Record<string, string> {
  // Clients fall back from their own variable to the others, so one that was unset gets every certificate.
  const all = trustedCertificates(variables);
  return Object.fromEntries([...ADDING, ...REPLACING].map((name) => {
    const own = bundleIn(variables, name);
    const path = join(folder, `${name.toLowerCase()}.pem`);
    writeFileSync(
      path,
      [...(own.length > 0 || ADDING.includes(name) ? own : all), certificate, ""].join("\n"),
    );
    return [name, path];
  }));
}
