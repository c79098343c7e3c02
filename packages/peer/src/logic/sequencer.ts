import { type Caller, CONFIG_PATH, Planner, type Tree } from "@pocketzoo/core";
import { ErrorCode, Opcode, Permission, Queue, Reader } from "@pocketzoo/protocol";
import { encode } from "@pocketzoo/storage";
import { counterOf, epochOf, type Member, type Membership, type Zab, type Zxid } from "@pocketzoo/zab";
import { type Batch, InternalOpcode, type Origin } from "./batch.ts";
import type { Environment } from "./environment.ts";
import type { Histogram } from "./metrics.ts";
import type { Submission } from "./peer-messages.ts";
import { readGoal } from "./reconfig-request.ts";
import { SessionClock } from "./session-clock.ts";
import type { Settings } from "./settings.ts";
import type { Turns } from "./turns.ts";

const XID_BYTES = 4;
const BATCHES_IN_FLIGHT_MAX = 8;
/** A batch costs every peer a message and an fsync, so while one is in flight, fewer request bytes than this linger. */
const BATCH_REQUEST_BYTES_MIN = 32 * 1024;
const BATCH_REQUEST_BYTES_MAX = 512 * 1024;

/** For one leadership: puts every peer's writes in one order, turns them into outcomes and proposes those. */
export class Sequencer {
  readonly sessions: SessionClock;
  readonly #zab: Zab;
  readonly #settings: Settings;
  readonly #environment: Environment;
  readonly #turns: Turns;
  readonly #commitLatency: Histogram;
  readonly #tree: Tree;
  /** Made once the tree holds the leader's whole starting history. */
  #planner: Planner | undefined;
  readonly #waiting = new Queue<Submission>();
  #waitingBytes = 0;
  /** The highest sequence number taken from each life. */
  readonly #taken = new Map<number, number>();
  readonly #inFlight = new Queue<{ readonly zxid: Zxid; readonly proposedAtMs: number }>();
  /** Set while the open batch holds an accepted reconfig. */
  #goal: readonly Member[] | undefined;
  #proposedAtMs = 0;
  #sinceSweepMs = 0;
  #orphansZxid: Zxid = 0n;

  constructor(
    zab: Zab,
    tree: Tree,
    settings: Settings,
    environment: Environment,
    turns: Turns,
    commitLatency: Histogram,
  ) {
    this.#zab = zab;
    this.#tree = tree;
    this.#settings = settings;
    this.#environment = environment;
    this.#turns = turns;
    this.#commitLatency = commitLatency;
    this.sessions = new SessionClock(tree);
  }

  take(submission: Submission): void {
    const { epoch, life, sequence } = submission;
    if (epoch !== this.#zab.establishedEpoch || sequence <= (this.#taken.get(life) ?? 0)) return;
    this.#taken.set(life, sequence);
    this.#waiting.push(submission);
    this.#waitingBytes += submission.requests.length;
  }

  tick(elapsedMs: number): void {
    this.sessions.tick(elapsedMs);
    this.#sinceSweepMs += elapsedMs;
  }

  /** Notes what was applied. Returns whether there is something to propose. */
  caughtUp(): boolean {
    const { zxid } = this.#zab.delivered;
    for (let next = this.#inFlight.peek(); next && next.zxid <= zxid; next = this.#inFlight.peek()) {
      this.#commitLatency.observe(this.#environment.monotonicMs() - next.proposedAtMs);
      this.#inFlight.shift();
    }
    return (
      (this.#areSubmissionsDue() || this.#areOrphansDue() || this.#planner?.isSweeping === true) && this.#zab.canPropose
    );
  }

  /** Proposes at most one batch of requests, and one of each kind of housekeeping. */
  propose(): void {
    const { batchOutcomesMax, sweepIntervalMs } = this.#settings;
    if (this.#areSubmissionsDue()) this.#proposeBatch((planner) => this.#planSubmissions(planner));
    if (this.sessions.due.size > 0) this.#proposeBatch((planner) => [[0, 0, this.#planExpiries(planner)]]);
    if (this.#areOrphansDue()) {
      this.#orphansZxid = this.#proposeBatch((planner) => [[0, 0, planner.deleteOrphans(batchOutcomesMax)]]) ?? 0n;
    }
    if (this.#sinceSweepMs < sweepIntervalMs) return;
    this.#proposeBatch((planner) => {
      const count = planner.sweep(batchOutcomesMax);
      if (!planner.isSweeping) this.#sinceSweepMs = 0;
      return [[0, 0, count]];
    });
  }

  #areSubmissionsDue(): boolean {
    if (this.#waiting.length === 0 || this.#inFlight.length >= BATCHES_IN_FLIGHT_MAX) return false;
    if (this.#inFlight.length === 0 || this.#waitingBytes >= BATCH_REQUEST_BYTES_MIN) return true;
    return !this.#turns.linger(this.#proposedAtMs);
  }

  /** A planner yet to be made may find some that an earlier leader left. One batch at a time leaves room for clients. */
  #areOrphansDue(): boolean {
    return (this.#planner?.hasOrphans ?? true) && this.#orphansZxid <= this.#zab.delivered.zxid;
  }

  /** Returns the batch's last zxid, if there was one to propose. */
  #proposeBatch(plan: (planner: Planner) => Origin[]): Zxid | undefined {
    const first = this.#zab.nextZxid(this.#settings.batchOutcomesMax);
    if (first === undefined) return undefined;
    this.#planner ??= new Planner(this.#tree, this.#settings.tree);
    this.#planner.begin(epochOf(first), counterOf(first), this.#environment.wallMs());
    const origins = plan(this.#planner);
    const batch: Batch = [origins, this.#planner.finish()];
    const span = origins.reduce((sum, [, , count]) => sum + count, 0);
    if (span === 0) return undefined;
    this.#zab.propose(encode(batch), span, this.#goal);
    this.#goal = undefined;
    const zxid = first + BigInt(span - 1);
    this.#proposedAtMs = this.#environment.monotonicMs();
    this.#inFlight.push({ zxid, proposedAtMs: this.#proposedAtMs });
    return zxid;
  }

  #planSubmissions(planner: Planner): Origin[] {
    const origins: Origin[] = [];
    let outcomes = 0;
    let bytes = 0;
    for (let next = this.#waiting.peek(); next && bytes < BATCH_REQUEST_BYTES_MAX; next = this.#waiting.peek()) {
      const count = next.runs.reduce((sum, run) => sum + run[3], 0);
      if (outcomes > 0 && outcomes + count > this.#settings.batchOutcomesMax) break;
      this.#waiting.shift();
      this.#planSubmission(planner, next);
      origins.push([next.life, next.sequence, count]);
      outcomes += count;
      bytes += next.requests.length;
    }
    this.#waitingBytes -= bytes;
    return origins;
  }

  #planSubmission(planner: Planner, { runs, requests }: Submission): void {
    const frames = new Reader(requests);
    const body = new Reader();
    for (const [sessionId, connectionId, identities, count] of runs) {
      const caller: Caller = { sessionId, connectionId, identities };
      this.sessions.touch(sessionId);
      for (let planned = 0; planned < count; planned++) {
        body.reset(requests, frames.skip(frames.int()) + XID_BYTES, frames.offset);
        this.#planRequest(planner, caller, body.int(), body);
      }
    }
  }

  #planRequest(planner: Planner, caller: Caller, opcode: number, body: Reader): void {
    switch (opcode) {
      case InternalOpcode.handshake:
        this.#planHandshake(planner, caller, body);
        break;
      case InternalOpcode.renew:
        planner.renew(caller);
        break;
      case InternalOpcode.expire:
        planner.expireSession(body.longAsNumber());
        break;
      case Opcode.reconfig:
        planner.answerWith(this.#acceptReconfig(planner.authorize(caller, CONFIG_PATH, Permission.write), body));
        break;
      default:
        planner.plan(caller, opcode, body);
    }
  }

  #planHandshake(planner: Planner, { connectionId }: Caller, body: Reader): void {
    const [timeoutMs, wantedMs, sessionId] = [body.int(), body.int(), body.longAsNumber()];
    const password = body.buffer() ?? Buffer.alloc(0);
    if (sessionId === 0) {
      planner.openSession(connectionId, timeoutMs, password);
      return;
    }
    // The client may miss the reply and go on counting its lease by the old timeout, so only it may shorten that.
    const countedOnMs = Math.min(wantedMs, this.#tree.sessions.get(sessionId)?.timeoutMs ?? 0);
    if (planner.resumeSession(sessionId, connectionId, Math.max(timeoutMs, countedOnMs), password))
      this.sessions.touch(sessionId);
  }

  /** In ZooKeeper's order, where the ACL comes last. */
  #acceptReconfig(authorization: ErrorCode, body: Reader): ErrorCode {
    if (authorization !== ErrorCode.ok && authorization !== ErrorCode.noAuth) return authorization;
    if (this.#goal) return ErrorCode.reconfigInProgress;
    const goal = readGoal(body, this.#zab.membership as Membership, this.#settings.members);
    if (typeof goal === "number") return goal;
    const problem = this.#zab.reconfigurationProblem(goal);
    if (problem) return problem === "in progress" ? ErrorCode.reconfigInProgress : ErrorCode.newConfigNoQuorum;
    if (authorization === ErrorCode.ok) this.#goal = goal;
    return authorization;
  }

  #planExpiries(planner: Planner): number {
    let count = 0;
    for (const sessionId of this.sessions.due) {
      this.sessions.due.delete(sessionId);
      if (!planner.isLive(sessionId)) continue;
      planner.expireSession(sessionId);
      this.#environment.log("info", "A session expired", { session: `0x${sessionId.toString(16)}` });
      if (++count === this.#settings.batchOutcomesMax) break;
    }
    return count;
  }
}
