import type { Command } from "commander";
import { auth, setCredential } from "../../../features/auth/auth.ts";
import { examples, withJson } from "../options.ts";
import { print } from "../output.ts";

interface Flags {
  json?: boolean;
  check?: boolean;
  env?: string;
  file?: string;
  command?: string;
}

export function define(command: Command): void {
  withJson(command.enablePositionalOptions())
    .argument("[runs...]", "captured runs or a session (default: list the endpoints that have a credential)")
    .option("--check", "try each credential with a free request; exit 1 if one is refused")
    .action(async (runs: string[], flags: Flags) => {
      const report = await auth(runs.length ? runs : undefined, flags);
      await print(report, flags);
      if (report.endpoints.some(({ check }) => check?.ok === false)) Deno.exitCode = 1;
    });
  examples(command, "auth last", "auth last --check");

  const set = withJson(command.command("set"))
    .description("Store where an endpoint's credential comes from, never its value")
    .argument("<endpoint>", "a URL, or a provider such as openai")
    .option("--env <name>", "the variable that holds it")
    .option("--file <path>", "the .env file that defines that variable")
    .option("--command <command>", "a shell command that prints it")
    .action((endpoint: string, flags: Flags) =>
      print(setCredential(endpoint, { ...flags, variable: flags.env }), flags)
    );
  examples(
    set,
    "auth set https://gateway.example.com --env GATEWAY_KEY",
    'auth set openai --command "pass show openai"',
  );

  const forget = withJson(command.command("forget"))
    .description("Forget what was stored for an endpoint")
    .argument("<endpoint>", "a URL, or a provider such as openai")
    .action((endpoint: string, flags: Flags) => print(setCredential(endpoint, null), flags));
  examples(forget, "auth forget https://gateway.example.com");
}
