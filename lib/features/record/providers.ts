import { providerNamed } from "../../send/providers.ts";

/** The variables by which a provider's clients are pointed somewhere else. */
export interface Provider {
  /** As in `send/providers.ts`, which has its address. */
  name: string;
  /** Each variable, with the path that its clients expect after the provider's origin. */
  variables: Record<string, string>;
  /** The provider's own address is not offered while one of these is set. */
  unless?: string[];
  /** Mends the path of a client that reads one of the variables in another way. */
  mendPath?(path: string): string;
  /** Tells its calls from others when a client is pointed at the bare proxy. */
  paths?: RegExp;
}

export const providers: Provider[] = [
  {
    name: "anthropic",
    variables: { ANTHROPIC_BASE_URL: "", ANTHROPIC_API_URL: "", ANTHROPIC_API_BASE: "" },
    // Vercel's provider takes the variable to end in `/v1`.
    mendPath: (path) => path.replace(/^\/(?=messages\b)/, "/v1/"),
    paths: /^\/v1\/messages\b/,
  },
  {
    name: "gemini",
    variables: { GOOGLE_GEMINI_BASE_URL: "", GEMINI_API_BASE: "/v1beta" },
    paths: /^\/v1(?:beta|alpha)\/|^\/v1\/models\/[^/]*:\w*[gG]enerateContent/,
  },
  {
    name: "openai",
    variables: { OPENAI_BASE_URL: "/v1", OPENAI_API_BASE: "/v1" },
    // Azure's clients read these variables too, and would send Azure's key to OpenAI or refuse to start.
    unless: ["AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"],
    paths: /^\/v1\//,
  },
  { name: "openrouter", variables: { OPENROUTER_API_BASE: "/api/v1" } },
  {
    name: "deepseek",
    variables: { DEEPSEEK_API_BASE: "/beta" },
  },
  {
    name: "groq",
    variables: { GROQ_API_BASE: "/openai/v1", GROQ_BASE_URL: "" },
    // LangChain hands LiteLLM's variable to Groq's SDK, which adds the path again.
    mendPath: (path) => path.replace(/^\/openai\/v1(?=\/openai\/v1\/)/, ""),
  },
  { name: "mistral", variables: { MISTRAL_API_BASE: "/v1" } },
  // OLLAMA_HOST is left alone: it is also where a server that the agent starts would listen.
  {
    name: "ollama",
    variables: { OLLAMA_API_BASE: "" },
    paths: /^\/api\/(?:chat|generate|embed|tags|show)/,
  },
  { name: "ollama-base", variables: { OLLAMA_BASE_URL: "" } },
  { name: "azure", variables: { AZURE_OPENAI_ENDPOINT: "" } },
  { name: "azure-base", variables: { AZURE_API_BASE: "" } },
  // Google's Python client drops the project and location of its environment when it finds this.
  { name: "vertex", variables: { GOOGLE_VERTEX_BASE_URL: "" } },
];

/** Absent where setting a variable that was unset would change what clients do. */
export function originOf({ name }: Provider): string | undefined {
  return URL.parse(providerNamed(name)?.baseUrl ?? "")?.origin;
}

/** The hosts that `--intercept` opens. `*` stands for one label or a part of one. */
export const modelHosts = [
  "api.openai.com",
  "*.api.openai.com",
  "chatgpt.com",
  "*.openai.azure.com",
  "*.cognitiveservices.azure.com",
  "*.services.ai.azure.com",
  "api.anthropic.com",
  "generativelanguage.googleapis.com",
  "aiplatform.googleapis.com",
  "*-aiplatform.googleapis.com",
  "aiplatform.*.rep.googleapis.com",
  "cloudcode-pa.googleapis.com",
  "bedrock-runtime.*.amazonaws.com",
  "bedrock-runtime-fips.*.amazonaws.com",
  "openrouter.ai",
  "ai-gateway.vercel.sh",
  "api.deepseek.com",
  "api.groq.com",
  "api.mistral.ai",
  "api.x.ai",
  "api.together.xyz",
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
