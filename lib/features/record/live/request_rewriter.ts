// Decides, for each request of one try, whether it is played back, refused, or sent on with its fixes.

import { messageOf } from "../../../model/error.ts";
import { count, excerpt } from "../../../model/text.ts";
import type { Step } from "../../../model/trajectory.ts";
import type { Variables } from "../../../redact/variables.ts";
import type { EditableRequest } from "../../../wire/request.ts";
import { errorAnswer } from "../proxy/headers.ts";
import type { HeldRequest, Steer, Steering } from "../proxy/proxied_request.ts";
import type { CallLimit } from "./call_limit.ts";
import { Fixer, type FixerOptions } from "./fixer.ts";
import type { Played, Player } from "./playback/player.ts";
import { RequestParser } from "./request_parser.ts";
import { signedAgain } from "./sign_again.ts";

/** A proxy that serves many runs follows only those that called most lately. */
const MAX_RUNS = 256;

export interface RequestRewriterOptions extends Omit<FixerOptions, "onFault"> {
  variables: Variables;
  player?: Player;
  callLimit?: CallLimit;
}

export class RequestRewriter {
  /** How many calls each fix changed. */
  readonly changed: Map<string, number> = new Map();
  #parser = new RequestParser();
  #fixers = new Map<string, Fixer>();
  #faults = new Map<string, string>();
  #lastLive?: Step;
  #options: RequestRewriterOptions;

  constructor(options: RequestRewriterOptions) {
    this.#options = options;
  }

  /** Why some of the agent's calls were refused, or never came. */
  get refusal(): string | undefined {
    const { player, callLimit } = this.#options;
    return callLimit?.isExceeded ? "It reached the cap on calls." : player?.fault;
  }

  /** Why the try says nothing of its fixes: one of them failed, or the provider did. */
  get failure(): string | undefined {
    const error = this.#lastLive?.error;
    return this.#faults.values().next().value ?? (error && `Its last call failed: ${excerpt(error)}`);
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
    if (held.method === "POST" && callLimit && !callLimit.take()) {
      return { answer: errorAnswer(`Reached the cap of ${count(callLimit.maxCalls, "live call")}.`) };
    }
    return request ? await this.#send(held, request) : {};
  }

  #play(held: HeldRequest, request: EditableRequest, { answer, applied }: Played): Steering {
    const fixer = this.#fixerOf(held);
    const turn = fixer.liveRun.open(request, held.labels.agent);
    return { answer, edit: fixer.repeat(request, turn, applied), listener: turn.listener };
  }

  async #send(held: HeldRequest, request: EditableRequest): Promise<Steering> {
    const fixer = this.#fixerOf(held);
    const turn = fixer.liveRun.open(request, held.labels.agent);
    this.#lastLive = turn.reply;
    const edit = await fixer.edit(request, turn)
      .then((edit) => edit && signedAgain(edit, held, this.#options.variables))
      .catch((error) => this.#onFault("An edit", error));
    for (const name of edit?.fixes ?? []) this.changed.set(name, (this.changed.get(name) ?? 0) + 1);
    return { edit, listener: turn.listener };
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
