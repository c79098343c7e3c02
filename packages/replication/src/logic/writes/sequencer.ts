import { encode } from "@pocketzoo/transport";
import { Queue } from "@pocketzoo/utilities";
import type { Entry, Member, MemberChange, Membership, PeerId, Zab, Zxid } from "@pocketzoo/zab";
import { partsOf } from "@pocketzoo/zab";
import type { Environment } from "../environment.ts";
import type { Submission } from "../links/messages.ts";
import type { Machine, Preparer, Term } from "../machine.ts";
import { isAutomatic } from "../membership/addresses.ts";
import type { Counters } from "../reporting/counters.ts";
import type { Batch, Origin } from "./batch.ts";
import type { Capacities } from "./capacities.ts";
import { goalAfter, goalProblem } from "./goal.ts";

const BATCHES_IN_FLIGHT_MAX = 8;
/** One is being synced, and the next waits at the disks. */
const SMALL_BATCHES_IN_FLIGHT_MAX = 2;
/** A batch costs every peer a message, so fewer request bytes than this make a small one. */
const BATCH_REQUEST_BYTES_MIN = 32 * 1024;
const BATCH_REQUEST_BYTES_MAX = 512 * 1024;
const REFUSAL_LOG_INTERVAL_MS = 10_000;

interface Parts {
  readonly zab: Zab;
  readonly machine: Pick<Machine<never>, "prepare" | "bytes">;
  readonly environment: Pick<Environment, "monotonicMs" | "log">;
  readonly capacities: Capacities;
  readonly counters: Pick<Counters, "commitLatency" | "proposalBytes">;
  readonly batchOutcomesMax: number;
  /** The list of peers, if there is one. */
  readonly configured: readonly Member[];
}

/** For one term of leadership: puts every replica's requests in one order, and proposes them in batches. */
export class Sequencer implements Term {
  readonly #parts: Parts;
  #preparer: Preparer | undefined;
  #preparedAtMs = 0;
  readonly #waiting = new Queue<Submission>();
  #waitingBytes = 0;
  /** The highest sequence number taken from each submitter. */
  readonly #taken = new Map<number, number>();
  readonly #inFlight = new Queue<{ readonly zxid: Zxid; readonly proposedAtMs: number }>();
  readonly #unapplied = new Queue<{ readonly payload: Uint8Array; readonly batch: Batch }>();
  /** Set while the open batch holds an accepted change of membership. */
  #goal: readonly Member[] | undefined;
  #loggedRefusals = { count: 0, atMs: Number.NEGATIVE_INFINITY };

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get membership(): Membership {
    return this.#parts.zab.membership as Membership;
  }

  get hasPeerOfVersion2(): boolean {
    return this.#parts.capacities.hasVersion2;
  }

  hasReached(zxid: Zxid): boolean {
    return this.#parts.zab.hasReached(zxid);
  }

  machineVersions(): Map<PeerId, number | undefined> {
    const { zab, capacities } = this.#parts;
    const linked = zab.notices();
    const { members, goal } = this.membership;
    const ids = [zab.id, ...[...members, ...(goal ?? [])].map(({ id }) => id)].sort((a, b) => a - b);
    const versionOf = (id: PeerId): number | undefined => {
      const capacity = linked.has(id) ? capacities.get(id) : undefined;
      return capacity && (capacity.codeVersion ?? 1);
    };
    return new Map(ids.map((id) => [id, versionOf(id)]));
  }

  refusalOf(change: MemberChange): string | undefined {
    const goal = goalAfter(this.membership, change, this.#parts.configured);
    const problem = goalProblem(goal) ?? (isAutomatic(this.membership) ? "automatic" : undefined);
    return problem ?? (this.#goal ? "in progress" : this.#parts.zab.reconfigurationProblem(goal));
  }

  reconfigure(change: MemberChange): void {
    this.#goal = goalAfter(this.membership, change, this.#parts.configured);
  }

  take(submission: Submission): void {
    const { epoch, submitterId, sequence } = submission;
    if (epoch !== this.#parts.zab.establishedEpoch || sequence <= (this.#taken.get(submitterId) ?? 0)) return;
    this.#taken.set(submitterId, sequence);
    this.#waiting.push(submission);
    this.#waitingBytes += submission.requests.length;
  }

  noteActivity(ids: readonly number[]): void {
    this.#preparer?.noteActivity?.(ids);
  }

  tick(elapsedMs: number): void {
    const { environment, machine } = this.#parts;
    const nowMs = environment.monotonicMs();
    this.#preparer?.tick?.(Math.min(elapsedMs, nowMs - this.#preparedAtMs));
    const count = this.#preparer?.refusedCount ?? 0;
    if (count === this.#loggedRefusals.count || nowMs - this.#loggedRefusals.atMs < REFUSAL_LOG_INTERVAL_MS) return;
    this.#loggedRefusals = { count, atMs: nowMs };
    environment.log("warn", `Refused a write: ${this.#parts.capacities.explain(machine.bytes ?? 0)}`);
  }

  /** For applying an entry: its batch, if it was proposed here. */
  takeBatch({ payload }: Entry): Batch | undefined {
    return this.#unapplied.peek()?.payload === payload ? this.#unapplied.shift()?.batch : undefined;
  }

  /** Notes what has committed. Returns whether there is something to propose. */
  caughtUp(): boolean {
    const { zab, counters, environment } = this.#parts;
    for (let next = this.#inFlight.peek(); next && next.zxid <= zab.committed; next = this.#inFlight.peek()) {
      counters.commitLatency.observe(environment.monotonicMs() - next.proposedAtMs);
      this.#inFlight.shift();
    }
    return (this.#areSubmissionsDue() || this.#areOwnOutcomesDue()) && zab.canPropose;
  }

  /** Proposes at most one batch of requests, and one of the preparer's own outcomes. Call it only while leading. */
  propose(): void {
    const { machine, environment, batchOutcomesMax } = this.#parts;
    if (!this.#preparer) this.#preparedAtMs = environment.monotonicMs();
    this.#preparer ??= machine.prepare(this);
    const preparer = this.#preparer;
    if (this.#areSubmissionsDue()) this.#proposeBatch(preparer, () => this.#addSubmissions(preparer));
    if (this.#areOwnOutcomesDue())
      this.#proposeBatch(preparer, () => [[0, 0, preparer.addOwn?.(batchOutcomesMax) ?? 0]]);
  }

  #areSubmissionsDue(): boolean {
    if (this.#waiting.length === 0 || this.#inFlight.length >= BATCHES_IN_FLIGHT_MAX) return false;
    if (this.#awaitsOwnChange() || this.#preparer?.isWaiting) return false;
    return this.#inFlight.length < SMALL_BATCHES_IN_FLIGHT_MAX || this.#waitingBytes >= BATCH_REQUEST_BYTES_MIN;
  }

  /** A submission may be a reconfiguration, which a change that nobody asked for must delay rather than refuse. */
  #awaitsOwnChange(): boolean {
    return !this.#parts.zab.canProposeMembership && !this.membership.goal && !isAutomatic(this.membership);
  }

  #areOwnOutcomesDue(): boolean {
    return this.#preparer?.hasOwnOutcomes ?? false;
  }

  #proposeBatch(preparer: Preparer, fill: () => Origin[]): void {
    const { zab, environment, batchOutcomesMax } = this.#parts;
    const first = zab.nextZxid(batchOutcomesMax);
    if (first === undefined) return;
    preparer.begin(partsOf(first), this.#parts.capacities.bytesMax);
    const origins = fill();
    const batch: Batch = [origins, ...preparer.finish()];
    const span = origins.reduce((sum, [, , count]) => sum + count, 0);
    if (span === 0) return;
    const payload = encode(batch);
    this.#countProposal(payload.length);
    zab.propose(payload, span, this.#goal);
    this.#goal = undefined;
    this.#unapplied.push({ payload, batch });
    this.#inFlight.push({ zxid: first + BigInt(span - 1), proposedAtMs: environment.monotonicMs() });
  }

  #countProposal(bytes: number): void {
    const sizes = this.#parts.counters.proposalBytes;
    sizes.min = sizes.last < 0 ? bytes : Math.min(sizes.min, bytes);
    sizes.max = Math.max(sizes.max, bytes);
    sizes.last = bytes;
  }

  #addSubmissions(preparer: Preparer): Origin[] {
    const origins: Origin[] = [];
    let outcomes = 0;
    let bytes = 0;
    for (let next = this.#waiting.peek(); next && bytes < BATCH_REQUEST_BYTES_MAX; next = this.#waiting.peek()) {
      const count = next.runs.reduce((sum, run) => sum + (run.at(-1) as number), 0);
      if (outcomes > 0 && outcomes + count > this.#parts.batchOutcomesMax) break;
      this.#waiting.shift();
      preparer.add(next);
      origins.push([next.submitterId, next.sequence, count]);
      outcomes += count;
      bytes += next.requests.length;
    }
    this.#waitingBytes -= bytes;
    return origins;
  }
}
