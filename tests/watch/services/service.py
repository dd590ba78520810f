"""An agent that exports its traces, each span as it ends. The argument names its framework."""

import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

PROMPT = "Weather in Oslo?"


def weather(city: str) -> str:
    """Gives the weather in a city."""
    return "20 C"


def pydantic_ai():
    from pydantic_ai import Agent

    Agent.instrument_all()
    Agent("openai:scripted", tools=[weather]).run_sync(PROMPT)


def langchain():
    from langchain_core.runnables import chain
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI
    from openinference.instrumentation.langchain import LangChainInstrumentor

    LangChainInstrumentor().instrument()
    model = ChatOpenAI(model="scripted").bind_tools([weather])

    @chain
    def agent(prompt):
        reply = model.invoke(prompt)
        return model.invoke([("user", prompt), reply, tool(weather).invoke(reply.tool_calls[0])])

    agent.invoke(PROMPT)


provider = TracerProvider()
provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
globals()[sys.argv[1]]()
provider.shutdown()
