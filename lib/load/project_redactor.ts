import process from "node:process";
import { createRedactor, type Redactor } from "../redact/redact.ts";
import { secretsOfVariables } from "../redact/variables.ts";
import { readConfig } from "../store/config.ts";
import { readDotenv } from "../store/dotenv.ts";
import { type ProjectOptions, storeFolder } from "../store/project.ts";

/** Removes the secrets of the environment and `.env`, and what the config's patterns match. */
export async function projectRedactor(options: ProjectOptions = {}): Promise<Redactor> {
  const { secretPatterns } = await readConfig(storeFolder(options));
  const secrets = secretsOfVariables(process.env, readDotenv(options));
  return createRedactor({ secrets, patterns: secretPatterns });
}
