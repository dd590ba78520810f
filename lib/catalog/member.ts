import type { Bundle } from "../load/format.ts";
import type { RunRow } from "../model/listing.ts";
import { ownId } from "../model/run_name.ts";
import type { Trajectory } from "../model/trajectory.ts";
import type { Label } from "../store/labels.ts";
import type { CopiedReplies } from "./copies.ts";
import type { Head, Heads } from "./heads.ts";

/** The files of a bundle, with the replies to leave uncounted in each of its runs, by key. */
export interface LogFiles extends Bundle {
  copied?: Record<string, CopiedReplies>;
  /** Has a cluster give the ids of their replies too. */
  withReplyIds?: boolean;
  /** Their number in the catalog. */
  entry?: number;
  /** Changes whenever what comes of them does. */
  stamp?: string;
}

/** The runs of one file or input, or one run that was passed in loaded. */
export class Log {
  #members?: Member[];
  /** Each job's values, in the order of the runs. */
  readonly values = new WeakMap<object, readonly unknown[]>();

  constructor(
    readonly heads: Heads,
    readonly origin: { source?: string; files?: LogFiles; runs?: Trajectory[]; isLoaded?: boolean },
  ) {}

  get members(): Member[] {
    return this.#members ??= Array.from({ length: this.heads.length }, (_, place) => new Member(this, place));
  }
}

/** In the order of a row. */
const ROW_FIELDS = [
  "name",
  "format",
  "task",
  "taskId",
  "outcome",
  "metadata",
  "replayed",
  "steps",
  "replies",
  "toolCalls",
  "errors",
  "models",
  "start",
  "duration",
  "usage",
  "cost",
  "fingerprint",
] as const;

/** A run as one of a set, which gives it its id and its label. */
export class Member {
  label?: Label;
  /** What the set has to say of it, beside its log's own warnings. */
  warning?: string;

  /** Set where another run of the set has its own. */
  sharesId = false;
  givenId?: string;
  givenKey?: string;

  constructor(public log: Log, readonly place: number) {}

  get id(): string {
    const [id, { source }] = [this.own("id"), this];
    return this.givenId ??
      (this.sharesId && source !== undefined ? `${source}#${ownId({ id, source })}` : id);
  }

  get key(): string {
    return this.givenKey ?? this.own("key");
  }

  get source(): string | undefined {
    return this.log.origin.source;
  }

  /** A field as the log has it. */
  own<Field extends keyof Head>(field: Field): Head[Field] {
    return this.log.heads.get(field, this.place);
  }

  get outcome(): RunRow["outcome"] {
    return this.label?.outcome ?? this.own("outcome");
  }

  get taskId(): string | undefined {
    return this.label?.taskId ?? this.own("taskId");
  }

  get fingerprint(): string | undefined {
    return this.own("fingerprint");
  }

  get warnings(): string[] | undefined {
    const own = this.own("warnings");
    return this.warning ? [...own ?? [], this.warning] : own;
  }

  row(): RunRow {
    const { id, key, source, warnings } = this;
    const row: Record<string, unknown> = source === undefined ? { id, key } : { id, key, source };
    for (const field of ROW_FIELDS) {
      const value = this.own(field);
      // Runs of one file share equal values, which a caller must be free to change.
      if (value !== undefined) {
        row[field] = Array.isArray(value) ? [...value] : typeof value === "object" ? { ...value } : value;
      }
    }
    return Object.assign(row as unknown as RunRow, this.label, warnings && { warnings });
  }

  get setFields(): SetFields {
    const { id, key, label, warning } = this;
    return { id, key, label, warning };
  }
}

/** What a set gives one of its runs. */
export type SetFields = Pick<Member, "id" | "key" | "label" | "warning">;

/** The run as it is in the set. A caller's own run is never changed, and is copied only if it must be. */
export function withSetFields(run: Trajectory, { id, key, label, warning }: SetFields): Trajectory {
  if (id === run.id && key === run.key && !label && !warning) return run;
  return { ...run, id, key, ...label, ...warning && { warnings: [...run.warnings, warning] } };
}
