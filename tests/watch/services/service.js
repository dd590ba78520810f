// An agent of the AI SDK that exports its traces. The argument is the encoding: `protobuf` or `json`.

import { openai } from "@ai-sdk/openai";
import { OpenTelemetry } from "@ai-sdk/otel";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { generateText, jsonSchema, registerTelemetry, stepCountIs } from "ai";

const exporter = Deno.args[0] === "json" ? new JsonExporter() : new ProtobufExporter();
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
provider.register();
registerTelemetry(new OpenTelemetry({ tracer: provider.getTracer("service") }));

const inputSchema = jsonSchema({ type: "object", properties: { city: { type: "string" } } });
await generateText({
  model: openai("scripted"),
  prompt: "Weather in Oslo?",
  tools: { weather: { inputSchema, execute: () => "20 C" } },
  stopWhen: stepCountIs(3),
});
await provider.shutdown();
