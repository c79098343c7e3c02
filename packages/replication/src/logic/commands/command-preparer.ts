import { Reader } from "@pocketzoo/protocol";
import type { MemberChange, Zxid } from "@pocketzoo/zab";
import type { Submission } from "../links/messages.ts";
import type { Preparer, Term } from "../machine.ts";
import { type BatchBody, KIND, type LeftOut, type Outcome } from "./encoding/formats.ts";
import { withoutEscapes } from "./encoding/series.ts";
import type { OutcomeChecker } from "./outcomes.ts";

/** How long a new ensemble's first batch waits to hear of every founder's version. */
const FOUNDERS_WAIT_MS = 3000;

/** A request's context, where the request is no series of commands. */
export interface MembershipRequest extends MemberChange {
  /** If set, the members stay, and the ensemble's version rises to this. */
  readonly version?: number;
}

interface Parts {
  readonly term: Term;
  readonly outcomes: OutcomeChecker;
  /** Null until the ensemble's first batch. */
  readonly version: number | null;
}

/** For one term of leadership: judges changes, and gives each batch its version and the records of earlier outcomes. */
export class CommandPreparer implements Preparer {
  readonly #parts: Parts;
  readonly #outcomes: Outcome[] = [];
  #leftOut: LeftOut | undefined;
  #version: number | null;
  /** The last entry whose outcomes are in a proposed batch. */
  #recordedZxid: Zxid = 0n;
  #ledMs = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#version = parts.version;
  }

  /** Callers wait for the records, so those get a batch of their own unless commands are due. */
  get hasOwnOutcomes(): boolean {
    return this.#parts.outcomes.hasAfter(this.#recordedZxid);
  }

  get isWaiting(): boolean {
    if (this.#version !== null || this.#ledMs >= FOUNDERS_WAIT_MS || this.#lowestVersion() === 1) return false;
    return [...this.#parts.term.machineVersions().values()].includes(undefined);
  }

  begin(): void {
    this.#version ??= this.#lowestVersion();
  }

  add({ runs, requests }: Submission): void {
    const input = new Reader(requests);
    for (const [change, count] of runs as [MembershipRequest | null, number][]) {
      for (let left = count; left > 0; left--)
        this.#outcomes.push(change ? this.#judge(change) : this.#readable(input.buffer()));
    }
  }

  addOwn(): number {
    return this.#outcomes.push(new Uint8Array());
  }

  finish(): BatchBody {
    const records = this.#parts.outcomes.recordsAfter(this.#recordedZxid);
    this.#recordedZxid = records.at(-1)?.[0] ?? this.#recordedZxid;
    const body: BatchBody = [KIND, this.#outcomes.splice(0), this.#version as number, records];
    if (this.#leftOut) body.push(this.#leftOut);
    this.#leftOut = undefined;
    return body;
  }

  tick(elapsedMs: number): void {
    this.#ledMs += elapsedMs;
  }

  /** A submitter that has no link to a peer of format version 2 cannot know of it, and escapes would stop that peer. */
  #readable(given: Uint8Array | null): Uint8Array | null {
    if (!given || !this.#parts.term.hasPeerOfVersion2) return given;
    const { series, leftOut } = withoutEscapes(given);
    if (leftOut.length > 0) {
      this.#leftOut ??= {};
      this.#leftOut[this.#outcomes.length] = leftOut;
    }
    return series;
  }

  #lowestVersion(): number {
    return Math.min(...[...this.#parts.term.machineVersions().values()].flatMap((version) => version ?? []));
  }

  #judge(request: MembershipRequest): string | null {
    if (request.version !== undefined) return this.#raiseVersion(request.version);
    const { term } = this.#parts;
    const refusal = term.refusalOf(request);
    if (!refusal) term.reconfigure(request);
    return refusal ?? null;
  }

  /** It cannot be undone, so a member that is away counts as lacking the code. */
  #raiseVersion(wanted: number): string | null {
    if (wanted <= (this.#version as number)) return null;
    const lacking = [...this.#parts.term.machineVersions()].flatMap(([id, version]) => {
      if (version === undefined) return `peer ${id} is unreachable`;
      return version < wanted ? `peer ${id} runs version ${version}` : [];
    });
    if (lacking.length > 0) return lacking.join(", ");
    this.#version = wanted;
    return null;
  }
}
