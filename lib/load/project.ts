import process from "node:process";
import { createRedactor, type Redactor } from "../redact/redact.ts";
import { secretsOfVariables } from "../redact/variables.ts";
import { type Config, configOf } from "../store/config.ts";
import { readDotenv } from "../store/dotenv.ts";
import { mayReadEnvironment } from "../store/places.ts";
import { oncePerCall, type ProjectOptions, storeFolder } from "../store/project.ts";

export interface ProjectSecrets {
  secrets: string[];
  patterns?: string[];
}

/** The project that a call works in. Every host resolves it in this one way. */
export class Project {
  #secrets?: ProjectSecrets;
  #redact?: Redactor;

  constructor(readonly cwd: string | undefined, readonly store: string, readonly config: Config) {}

  /** Those of the environment and `.env`, and the config's patterns. A script may lack permission for the first. */
  get secrets(): ProjectSecrets {
    return this.#secrets ??= {
      secrets: secretsOfVariables(mayReadEnvironment() ? process.env : {}, readDotenv(this)),
      patterns: this.config.secretPatterns,
    };
  }

  /** The secrets that have no known shape. The others are removed by their shape in every project. */
  get shapelessSecrets(): ProjectSecrets {
    const { secrets, patterns } = this.secrets;
    const byShape = createRedactor();
    return {
      secrets: secrets.filter((secret) => !/^\[REDACTED:[\w-]+\]$/.test(byShape(secret))).sort(),
      patterns,
    };
  }

  readonly redact: Redactor = (text) => (this.#redact ??= createRedactor(this.secrets))(text);
}

export function projectOf(options: ProjectOptions = {}): Promise<Project> {
  return oncePerCall(
    options,
    "project",
    async () => new Project(options.cwd, storeFolder(options), await configOf(options)),
  );
}

/** For text that is printed or saved. Without permission to read the environment it fails, rather than leak. */
export async function projectRedactor(options: ProjectOptions = {}): Promise<Redactor> {
  // This makes Deno ask for the permission, or throw an error that names it.
  if (!mayReadEnvironment()) Deno.env.toObject();
  return (await projectOf(options)).redact;
}
