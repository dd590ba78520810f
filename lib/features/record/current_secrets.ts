import { join } from "node:path";
import { messageOf } from "../../model/error.ts";
import type { SecretOptions } from "../../redact/find.ts";
import { secretsOfVariables } from "../../redact/variables.ts";
import { parseConfig } from "../../store/config_schema.ts";
import { readEnvFile } from "../../store/dotenv.ts";
import { changesOf } from "../../store/file_changes.ts";
import { readTextIfExists } from "../../store/files.ts";

/**
 * Gives the secrets as the `.env` files and the config have them at each moment: the same object until one changes.
 * A secret that is taken out of them stays one, since a rotated key may still work.
 */
export function currentSecrets(
  atStart: SecretOptions,
  { store, dotenvFiles }: { store: string; dotenvFiles: string[] },
  onNote: (message: string) => void,
): () => SecretOptions {
  const config = join(store, "config.yaml");
  const hasChanged = changesOf([...dotenvFiles, config]);
  const [secrets, patterns] = [new Set(atStart.secrets), new Set(atStart.patterns)];
  let current = atStart;

  function read(path: string): void {
    if (path === config) {
      const { secretPatterns = [] } = parseConfig(readTextIfExists(path) ?? "", path);
      for (const pattern of secretPatterns) patterns.add(pattern);
    } else for (const secret of secretsOfVariables({}, readEnvFile(path))) secrets.add(secret);
  }

  return () => {
    if (!hasChanged()) return current;
    for (const path of [...dotenvFiles, config]) {
      try {
        read(path);
      } catch (error) {
        onNote(`New secrets in ${path} are NOT kept out of runs until it is mended: ${messageOf(error)}`);
      }
    }
    return current = { secrets: [...secrets], patterns: [...patterns] };
  };
}
