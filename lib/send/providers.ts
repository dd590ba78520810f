import { HindcastError } from "../model/error.ts";

export interface Provider {
  name: string;
  /** Where OpenAI-style paths such as `/chat/completions` go. */
  baseUrl?: string;
  /** The hosts that only the provider controls. Defaults to that of `baseUrl`. */
  hosts?: RegExp;
  /** Variables that hold its key, in order of preference. */
  keyVariables: string[];
  /** Variables with which users point its clients somewhere else. */
  urlVariables: string[];
  /** What its clients add to such a variable's value to reach the same place as `baseUrl`. */
  urlSuffix?: string;
  /** How `run` and `proxy` point an agent's clients at the recording proxy. */
  proxy?: ProxySettings;
}

interface ProxySettings {
  /** The variables that are always set, each with the path that its clients expect after the origin. */
  variables?: Record<string, string>;
  /** Variables that are changed only if they are set, because setting one changes what clients do. */
  onlyIfSet?: string[];
  /** While one of these is set, `variables` are not pointed at the provider's own address. */
  unless?: string[];
  /** Corrects the path of a client that reads one of the variables in another way. */
  fixPath?(path: string): string;
  /** Tells its calls from others when a client is pointed at the bare proxy. The last provider that matches wins. */
  paths?: RegExp;
}

function compatible(name: string, baseUrl: string, proxy?: ProxySettings): Provider {
  const prefix = name.toUpperCase();
  return {
    name,
    baseUrl,
    keyVariables: [`${prefix}_API_KEY`],
    urlVariables: [`${prefix}_BASE_URL`, `${prefix}_API_BASE`],
    proxy,
  };
}

export const providers: readonly Provider[] = [
  compatible("openai", "https://api.openai.com/v1", {
    variables: { OPENAI_BASE_URL: "/v1", OPENAI_API_BASE: "/v1" },
    // Azure's clients read these variables too, and would send Azure's key to OpenAI or refuse to start.
    unless: ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"],
    paths: /^\/v1\//,
  }),
  {
    name: "anthropic",
    baseUrl: "https://api.anthropic.com/v1",
    keyVariables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    urlVariables: ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"],
    urlSuffix: "/v1",
    proxy: {
      variables: { ANTHROPIC_BASE_URL: "", ANTHROPIC_API_URL: "", ANTHROPIC_API_BASE: "" },
      // Vercel's provider takes the variable to end in `/v1`.
      fixPath: (path) => path.replace(/^\/(?=messages\b)/, "/v1/"),
      paths: /^\/v1\/messages\b/,
    },
  },
  {
    name: "gemini",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    urlVariables: ["GOOGLE_GEMINI_BASE_URL"],
    urlSuffix: "/v1beta/openai",
    proxy: {
      variables: { GOOGLE_GEMINI_BASE_URL: "", GEMINI_API_BASE: "/v1beta" },
      paths: /^\/v1(?:beta|alpha)\/|^\/v1\/models\/[^/]*:\w*[gG]enerateContent/,
    },
  },
  {
    name: "vertex",
    hosts: /^([a-z0-9-]+-)?aiplatform\.googleapis\.com$/,
    keyVariables: ["GOOGLE_OAUTH_ACCESS_TOKEN"],
    urlVariables: ["GOOGLE_VERTEX_BASE_URL"],
    // Google's Python client drops the project and location of its environment when it finds this.
    proxy: { onlyIfSet: ["GOOGLE_VERTEX_BASE_URL"] },
  },
  {
    name: "bedrock",
    hosts: /^bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-\d\.amazonaws\.com$/,
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
    urlVariables: ["AWS_ENDPOINT_URL_BEDROCK_RUNTIME"],
  },
  // Anyone can register a host under openai.azure.com, so Azure has none of its own.
  {
    name: "azure",
    keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
    urlVariables: ["AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"],
    urlSuffix: "/openai/v1",
    proxy: { onlyIfSet: ["AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"] },
  },
  compatible("openrouter", "https://openrouter.ai/api/v1", { variables: { OPENROUTER_API_BASE: "/api/v1" } }),
  compatible("groq", "https://api.groq.com/openai/v1", {
    variables: { GROQ_API_BASE: "/openai/v1", GROQ_BASE_URL: "" },
    // LangChain hands LiteLLM's variable to Groq's SDK, which adds the path again.
    fixPath: (path) => path.replace(/^\/openai\/v1(?=\/openai\/v1\/)/, ""),
  }),
  compatible("deepseek", "https://api.deepseek.com/v1", { variables: { DEEPSEEK_API_BASE: "/beta" } }),
  compatible("mistral", "https://api.mistral.ai/v1", { variables: { MISTRAL_API_BASE: "/v1" } }),
  compatible("xai", "https://api.x.ai/v1"),
  compatible("together", "https://api.together.xyz/v1"),
  {
    ...compatible("ollama", "http://localhost:11434/v1"),
    urlSuffix: "/v1",
    // OLLAMA_HOST is left alone: it is also where a server that the agent starts would listen.
    proxy: {
      variables: { OLLAMA_API_BASE: "" },
      onlyIfSet: ["OLLAMA_BASE_URL"],
      paths: /^\/api\/(?:chat|generate|embed|tags|show)/,
    },
  },
  compatible("typesafe", "https://api.typesafe.ai"),
  { name: "local", keyVariables: [], urlVariables: [] },
];

/** The hosts that `--intercept` opens. `*` stands for one label or a part of one. */
export const modelHosts: readonly string[] = [
  // TypeSafe serves only judges, so an agent's calls to it are not recorded.
  ...providers.flatMap(({ name, baseUrl }) =>
    (name !== "typesafe" && baseUrl?.match(/(?<=https:..)[^/]+/)) || []
  ),
  "*.api.openai.com",
  "chatgpt.com",
  "*.openai.azure.com",
  "*.cognitiveservices.azure.com",
  "*.services.ai.azure.com",
  "aiplatform.googleapis.com",
  "*-aiplatform.googleapis.com",
  "aiplatform.*.rep.googleapis.com",
  "cloudcode-pa.googleapis.com",
  "bedrock-runtime.*.amazonaws.com",
  "bedrock-runtime-fips.*.amazonaws.com",
  "ai-gateway.vercel.sh",
  "api.together.ai",
  "api.fireworks.ai",
  "api.cerebras.ai",
  "api.perplexity.ai",
  "api.moonshot.ai",
  "api.z.ai",
  "router.huggingface.co",
  "api.githubcopilot.com",
  "api.*.githubcopilot.com",
];

const KEY_SHAPES = {
  anthropic: /^sk-ant-/,
  openrouter: /^sk-or-/,
  openai: /^sk-(proj|svcacct|admin)-/,
  groq: /^gsk_/,
  xai: /^xai-/,
  "gemini vertex": /^AIza/,
};

/** Whether a key's prefix shows it to be another provider's. */
export function isForeignKey(key: string, { name }: Provider): boolean {
  return Object.entries(KEY_SHAPES).some(([owners, shape]) =>
    shape.test(key) && !owners.split(" ").includes(name)
  );
}

export function providerNamed(name: string): Provider | undefined {
  const key = name.toLowerCase();
  return providers.find((provider) => provider.name === (key === "google" ? "gemini" : key));
}

export function isOwnHost({ hosts, baseUrl }: Provider, url: URL): boolean {
  if (hosts) return url.protocol === "https:" && hosts.test(url.host);
  return baseUrl !== undefined && new URL(baseUrl).origin === url.origin;
}

/** Splits `provider:model`. A name such as `llama3:8b`, whose first part is no provider, is all model. */
export function splitModel(name: string): { provider?: Provider; model: string } {
  const colon = name.indexOf(":");
  const provider = colon > 0 ? providerNamed(name.slice(0, colon)) : undefined;
  const model = provider ? name.slice(colon + 1) : name;
  if (!model.trim()) {
    throw new HindcastError(`"${name}" names no model. Write provider:model, such as openai:gpt-5.`);
  }
  return { provider, model };
}

export function httpUrl(text: string, what: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new HindcastError(`${what} must be an http or https URL, such as http://localhost:8080/v1.`);
}
