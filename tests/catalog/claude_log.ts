/** Writes lines as Claude Code does, key for key, one second apart. */
export class ClaudeLog {
  lines = [];
  parent = null;

  constructor(
    sessionId,
    { agentId = undefined, at = "2025-11-01T10:00:00Z", sidechain = Boolean(agentId) } = {},
  ) {
    Object.assign(this, { sessionId, agentId, sidechain, time: Date.parse(at) });
  }

  #add(body, after = {}) {
    const { parent, sidechain, sessionId, agentId } = this;
    const uuid = this.parent = crypto.randomUUID();
    const timestamp = new Date(this.time += 1000).toISOString();
    const envelope = {
      parentUuid: parent,
      isSidechain: sidechain,
      userType: "external",
      cwd: "/app",
      sessionId,
      version: "2.1.7",
      agentId,
    };
    this.lines.push(JSON.stringify({ ...envelope, ...body, uuid, timestamp, ...after }));
    return this;
  }

  user(content, flags = {}) {
    return this.#add({ type: "user", message: { role: "user", content }, ...flags });
  }

  /** One line of a reply. */
  reply(id, block, usage = {}, model = "claude-sonnet-4-5-20250929") {
    const message = {
      model,
      id,
      type: "message",
      role: "assistant",
      content: [typeof block === "string" ? { type: "text", text: block } : block],
      stop_reason: null,
      stop_sequence: null,
      usage: {
        input_tokens: 10,
        cache_creation_input_tokens: 0,
        cache_read_input_tokens: 0,
        output_tokens: 5,
        ...usage,
      },
    };
    return this.#add({ message, requestId: `req_${id}`, type: "assistant" });
  }

  call(messageId, id, name, input = {}, usage = {}) {
    return this.reply(messageId, { type: "tool_use", id, name, input }, usage);
  }

  result(id, content, { failed = undefined, copy = { stdout: content } } = {}) {
    const block = { tool_use_id: id, type: "tool_result", content, is_error: failed };
    return this.#add({ type: "user", message: { role: "user", content: [block] } }, { toolUseResult: copy });
  }

  synthetic(text, isApiErrorMessage) {
    const message = {
      id: crypto.randomUUID(),
      model: "<synthetic>",
      role: "assistant",
      content: [{ type: "text", text }],
    };
    return this.#add({ type: "assistant", message }, { isApiErrorMessage });
  }

  other(body) {
    return this.#add(body);
  }

  /** A line outside the chain of messages. */
  note(record) {
    this.lines.push(JSON.stringify(record));
    return this;
  }

  toString() {
    return `${this.lines.join("\n")}\n`;
  }
}

/** A line as Claude Code 2.1.358 lays it out: the folder and session come last, and a reply says more. */
export function inNewLayout(line, last = {}) {
  const { userType, cwd, sessionId, version, ...record } = JSON.parse(line);
  if (!cwd) return line;
  const { message, requestId, type, uuid, timestamp, ...first } = record;
  const closing = { userType, cwd, sessionId, version, gitBranch: "main", ...last };
  if (!requestId) return JSON.stringify({ ...record, ...closing });
  const [{ id, input }] = message.content;
  return JSON.stringify({
    ...first,
    message,
    ...(id && { toolInputStreamMs: 7, wireToolInputs: { [id]: input } }),
    apiBlockIndex: 0,
    requestId,
    requestedModel: message.model,
    type,
    uuid,
    timestamp,
    perTurnEffort: null,
    ...closing,
  });
}

/** A session of two turns: steps 0 to 3, and 4 to 5. */
export function smallSession(id, options = {}) {
  return new ClaudeLog(id, options)
    .user(`Fix the login of ${id}`)
    .call(`msg_${id}_1`, `toolu_${id}`, "Bash", { command: "npm test" })
    .result(`toolu_${id}`, "1 failing", { failed: true })
    .reply(`msg_${id}_2`, "One test fails.")
    .user("Thanks")
    .reply(`msg_${id}_3`, "You are welcome.");
}

export function chat(task, answer = "Done.") {
  return [{ role: "user", content: task }, { role: "assistant", content: answer }];
}
