"""A support agent that refunds orders. It knows nothing of Hindcast, but for where its task comes from."""

import json
import os

from openai import OpenAI

PROMPT = """You are the support agent of a small shop.
Refund an order when the customer asks, and say how much you refunded."""

PAID = {"A-101": 25, "A-102": 64, "A-103": 18, "A-104": 120, "A-105": 42, "A-106": 75}


def get_order(order_id):
    return {"order_id": order_id, "paid": PAID[order_id]}


def refund(order_id, amount):
    return {"order_id": order_id, "refunded": amount}


def tool(name, description, **types):
    properties = {key: {"type": kind} for key, kind in types.items()}
    parameters = {"type": "object", "properties": properties, "required": list(types)}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": parameters}}


TOOLS = [
    tool("get_order", "Gives an order's details.", order_id="string"),
    tool("refund", "Sends money back for an order.", order_id="string", amount="number"),
]

client = OpenAI()
messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": os.environ["HINDCAST_INPUT"]}]
while True:
    reply = client.chat.completions.create(model=os.getenv("MODEL", "scripted"), messages=messages, tools=TOOLS)
    message = reply.choices[0].message
    if not message.tool_calls:
        print(message.content)
        break
    messages.append(message)
    for call in message.tool_calls:
        result = {"get_order": get_order, "refund": refund}[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
