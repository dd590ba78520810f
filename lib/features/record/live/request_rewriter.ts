// Decides, for each request of one try, whether it is played back, refused, or sent on with its fixes.

import { messageOf } from "../../../model/error.ts";
import { count, excerpt } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import type { Variables } from "../../../redact/variables.ts";
import { type Cap, chargeFor, type PriceOf } from "../../../send/cap.ts";
import { type EditableRequest, modelOf } from "../../../wire/request.ts";
import type { OpenCall } from "../exchange.ts";
import { errorAnswer } from "../proxy/headers.ts";
import type { HeldRequest, Steer, Steering } from "../proxy/proxied_request.ts";
import { Fixer, type FixerOptions } from "./fixer.ts";
import type { LiveCall } from "./live_run.ts";
import type { Played, Player } from "./playback/player.ts";
import { RequestParser } from "./request_parser.ts";
import { signedAgain } from "./sign_again.ts";

/** A proxy that serves many runs follows only those that called most lately. */
const MAX_RUNS = 256;
const MAX_LIVE_CALLS = 64;

export interface RequestRewriterOptions extends Omit<FixerOptions, "onFault"> {
  variables: Variables;
  player?: Player;
  callLimit?: Cap;
  priceOf?: PriceOf;
}

/** A model call that went upstream. */
export interface LiveReply {
  reply: Step;
  start: number;
  /** Absent while the provider has not answered. */
  status?: number;
  end?: number;
}

export class RequestRewriter {
  /** How many calls each fix changed. */
  readonly changed: Map<string, number> = new Map();
  /** The replies to the latest model calls that went upstream. Each is filled in when its call ends. */
  readonly liveCalls: LiveReply[] = [];
  #parser = new RequestParser();
  #fixers = new Map<string, Fixer>();
  #faults = new Map<string, string>();
  #refusal?: string;
  #options: RequestRewriterOptions;

  constructor(options: RequestRewriterOptions) {
    this.#options = options;
  }

  /** Why some of the agent's calls were refused, or never came. */
  get refusal(): string | undefined {
    return this.#refusal ?? this.#options.player?.fault;
  }

  /** How a fix failed, if one did. */
  get fault(): string | undefined {
    return this.#faults.values().next().value;
  }

  /** Why the try says nothing of its fixes: one of them failed, or the provider did. */
  get failure(): string | undefined {
    const error = this.liveCalls.at(-1)?.reply.error;
    return this.fault ?? (error && `Its last call failed: ${excerpt(error)}`);
  }

  steer: Steer = (held) =>
    this.#decide(held).catch((error) => {
      this.#options.player?.missUnread(messageOf(error));
      throw error;
    });

  async #decide(held: HeldRequest): Promise<Steering> {
    const { player, callLimit } = this.#options;
    const body = new TextDecoder().decode(held.body());
    const request = this.#parser.parse(held.url, body);
    const played = player?.replyTo(held, request);
    if (played && "miss" in played) return { answer: errorAnswer(played.miss) };
    if (played) return request ? this.#play(held, request, played) : { answer: played.answer };
    const cap = held.method === "POST" ? callLimit : undefined;
    const refusal = cap && await cap.take();
    if (refusal) {
      const isCalls = refusal.reason === "cap";
      this.#refusal = isCalls ? "It reached the cap on calls." : refusal.message;
      const message = isCalls ? `Reached the cap of ${count(cap.maxCalls, "live call")}.` : refusal.message;
      return { answer: errorAnswer(message) };
    }
    let steering;
    try {
      return steering = request ? await this.#send(held, request, cap) : {};
    } finally {
      // A model call is settled when its reply ends.
      if (!steering?.listener) await cap?.settle();
    }
  }

  #play(held: HeldRequest, request: EditableRequest, { answer, applied }: Played): Steering {
    const fixer = this.#fixerOf(held);
    const turn = fixer.liveRun.open(request, held.labels.agent);
    return { answer, edit: fixer.repeat(request, turn, applied), listener: turn.listener };
  }

  async #send(held: HeldRequest, request: EditableRequest, cap?: Cap): Promise<Steering> {
    const fixer = this.#fixerOf(held);
    const turn = fixer.liveRun.open(request, held.labels.agent);
    const edit = await fixer.edit(request, turn)
      .then((edit) => edit && signedAgain(edit, held, this.#options.variables))
      .catch((error) => this.#onFault("An edit", error));
    for (const name of edit?.fixes ?? []) this.changed.set(name, (this.changed.get(name) ?? 0) + 1);
    return { edit, listener: this.#watch(request, turn, cap) };
  }

  /** Keeps what becomes of a live call, and charges the cap for it. */
  #watch(request: EditableRequest, { reply, listener }: LiveCall, cap?: Cap): OpenCall {
    const { priceOf = () => undefined } = this.#options;
    const live: LiveReply = { reply, start: Date.now() };
    if (this.liveCalls.push(live) > MAX_LIVE_CALLS) this.liveCalls.shift();
    const charge = () =>
      chargeFor({ ...reply, model: reply.model || modelOf(request) }, request.text, priceOf);
    return {
      respond: (status, headers) => listener.respond(live.status = status, headers),
      add: listener.add,
      close(error) {
        listener.close(error);
        live.end = Date.now();
        cap?.settle((live.status ?? Infinity) < 400 ? charge : undefined).catch(() => {});
        return undefined;
      },
    };
  }

  #fixerOf({ labels: { run, task } }: HeldRequest): Fixer {
    const key = run ?? `\0${task}`;
    const fixer = this.#fixers.get(key) ?? new Fixer({ ...this.#options, onFault: this.#onFault });
    this.#fixers.delete(key);
    this.#fixers.set(key, fixer);
    if (this.#fixers.size > MAX_RUNS) this.#fixers.delete(this.#fixers.keys().next().value!);
    return fixer;
  }

  #onFault = (name: string, error: unknown): undefined => {
    if (this.#faults.has(name)) return;
    this.#faults.set(name, `${name} failed: ${messageOf(error)}`);
    this.#options.onNote(`${name} failed, and the call went on without it: ${messageOf(error)}`);
  };
}
