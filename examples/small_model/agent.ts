// Asks a local model which team a message is for. Its prompt never says what the reply should look like.
import OpenAI from "openai";

const PROMPT = "You route the messages of a shop to a team: billing, shipping or technical.";

const { choices } = await new OpenAI({ apiKey: "none" }).chat.completions.create({
  model: "SmolLM2-360M-Instruct",
  max_tokens: 12,
  messages: [{ role: "system", content: PROMPT }, { role: "user", content: Deno.env.get("HINDCAST_INPUT")! }],
});
console.log(choices[0].message.content);
