import { timingSafeEqual } from "node:crypto";
import { type Caller, Planner, type SessionRecord, type Tree } from "@pocketzoo/core";
import { CONFIG_PATH, ErrorCode, type Identity, Opcode, Permission, Reader } from "@pocketzoo/protocol";
import type { Environment, Preparer, Submission, Term } from "@pocketzoo/replication/internals";
import { decode } from "@pocketzoo/transport";
import type { MemberChange, ZxidParts } from "@pocketzoo/zab";
import type { Settings } from "../settings.ts";
import { SessionExpiry } from "./expiry.ts";
import { InternalOpcode } from "./internal-opcodes.ts";
import { REFUSAL_CODES, readChange } from "./reconfig-request.ts";
import { isRevoked, REVOKED_CONNECTION_ID } from "./revocation.ts";

const XID_BYTES = 4;
/** Matches no session. */
const NO_PASSWORD = Buffer.alloc(0);

export interface PreparerHost {
  readonly settings: Pick<Settings, "sweepIntervalMs">;
  readonly environment: Pick<Environment, "wallMs" | "log">;
}

function hexOf(sessionId: number): string {
  return `0x${sessionId.toString(16)}`;
}

/** Returns the opcode of the next frame, and points `body` at what follows that. */
function nextRequest(frames: Reader, body: Reader): number {
  return body.reset(frames.source, frames.skip(frames.int()) + XID_BYTES, frames.offset).int();
}

export type RequestContext = readonly [sessionId: number, connectionId: number, identities: readonly Identity[]];

export function contextOf({ sessionId, connectionId, identities }: Caller): RequestContext {
  return [sessionId, connectionId, identities];
}

/** For a request that the peer makes on its own account. */
export const NO_SESSION: RequestContext = [0, 0, []];

/**
 * The leader's side of the tree, for one term. It turns each request into one outcome: a peer's own requests and
 * reconfigs here, the rest by the tree's rules. It also expires sessions, and deletes what they and time leave behind.
 */
export class TreePreparer implements Preparer {
  readonly #tree: Tree;
  readonly #term: Term;
  readonly #host: PreparerHost;
  readonly #planner: Planner;
  readonly #expiry: SessionExpiry;
  /** Sessions to revoke, because they are from another history. */
  readonly #outdated = new Set<number>();
  #firstZxid: ZxidParts = { epoch: 0, counter: 0 };
  /** In the latest batch that deleted ephemerals of closed sessions. One such at a time leaves room for clients. */
  #orphansZxid: ZxidParts = this.#firstZxid;
  #sinceSweepMs = 0;

  constructor(tree: Tree, term: Term, host: PreparerHost) {
    this.#tree = tree;
    this.#term = term;
    this.#host = host;
    this.#planner = new Planner(tree);
    this.#expiry = new SessionExpiry(tree);
  }

  get refusedCount(): number {
    return this.#planner.refusedGrowthCount;
  }

  get hasOwnOutcomes(): boolean {
    return (
      this.#expiry.due.size + this.#outdated.size > 0 ||
      this.#areOrphansDue ||
      this.#isSweepDue ||
      this.#expiry.hasSilences
    );
  }

  tick(elapsedMs: number): void {
    this.#expiry.tick(elapsedMs);
    this.#sinceSweepMs += elapsedMs;
  }

  noteActivity(sessionIds: readonly number[]): void {
    for (const id of sessionIds) this.#expiry.touch(id);
  }

  begin(firstZxid: ZxidParts, bytesMax: number): void {
    this.#firstZxid = firstZxid;
    this.#planner.bytesMax = bytesMax;
    this.#planner.begin(firstZxid.epoch, firstZxid.counter, this.#host.environment.wallMs());
  }

  add({ runs, requests }: Submission): void {
    const frames = new Reader(requests);
    const body = new Reader();
    for (const [sessionId, connectionId, identities, count] of runs as [number, number, Identity[], number][]) {
      const caller: Caller = { sessionId, connectionId, identities };
      this.#expiry.touch(sessionId);
      for (let planned = 0; planned < count; planned++) {
        this.#plan(caller, nextRequest(frames, body), body);
      }
    }
  }

  addOwn(countMax: number): number {
    const planner = this.#planner;
    let count = this.#planExpiries(countMax);
    for (const sessionId of [...this.#outdated].slice(0, countMax - count)) {
      this.#outdated.delete(sessionId);
      const session = planner.session(sessionId);
      if (!session || isRevoked(session)) continue;
      this.#revoke(session, { reason: "it has seen writes that this ensemble lacks" });
      count++;
    }
    if (count < countMax && this.#areOrphansDue) {
      const deleted = planner.deleteOrphans(countMax - count);
      if (deleted > 0) this.#orphansZxid = this.#firstZxid;
      count += deleted;
    }
    if (count < countMax && this.#isSweepDue) {
      count += planner.sweep(countMax - count);
      if (!planner.isSweeping) this.#sinceSweepMs = 0;
    }
    if (count > 0 || !this.#expiry.hasSilences) return count;
    // Silences need a batch to travel in.
    planner.answerWith(ErrorCode.ok);
    return 1;
  }

  finish(): unknown[] {
    return [this.#planner.finish(), this.#expiry.takeSilences()];
  }

  get #areOrphansDue(): boolean {
    return this.#planner.hasOrphans && this.#tree.state.hasApplied(this.#orphansZxid.epoch, this.#orphansZxid.counter);
  }

  get #isSweepDue(): boolean {
    return this.#sinceSweepMs >= this.#host.settings.sweepIntervalMs;
  }

  #plan(caller: Caller, opcode: number, body: Reader): void {
    const planner = this.#planner;
    switch (opcode) {
      case InternalOpcode.handshake:
        this.#planHandshake(caller, body);
        break;
      case InternalOpcode.renew:
        planner.renew(caller);
        break;
      case InternalOpcode.expire:
        planner.expireSession(body.longAsNumber());
        break;
      case InternalOpcode.changeMembers:
        planner.answerWith(this.#changeMembers(decode(body.buffer() as Buffer), ErrorCode.ok));
        break;
      case Opcode.revokeSession:
        this.#planRevocation(caller, body.longAsNumber());
        break;
      case Opcode.reconfig:
        planner.answerWith(this.#acceptReconfig(planner.authorize(caller, CONFIG_PATH, Permission.write), body));
        break;
      default:
        planner.plan(caller, opcode, body);
    }
  }

  #planHandshake({ connectionId }: Caller, body: Reader): void {
    const planner = this.#planner;
    const [timeoutMs, wantedMs, sessionId] = [body.int(), body.int(), body.longAsNumber()];
    const [given, lastZxidSeen] = [body.buffer() ?? NO_PASSWORD, body.remaining > 0 ? body.long() : 0n];
    const session = planner.session(sessionId);
    // It has seen writes that this history lacks, so what it believes that it holds may be another's here.
    const isAhead = session !== undefined && !this.#term.hasReached(lastZxidSeen);
    if (isAhead && given.length === session.password.length && timingSafeEqual(given, session.password))
      this.#outdated.add(sessionId);
    const password = isRevoked(session) || isAhead ? NO_PASSWORD : given;
    if (sessionId === 0) {
      planner.openSession(connectionId, timeoutMs, password);
      return;
    }
    // The client may miss the reply and go on counting its lease by the old timeout, so only it may shorten that.
    const countedOnMs = Math.min(wantedMs, session?.timeoutMs ?? 0);
    if (planner.resumeSession(sessionId, connectionId, Math.max(timeoutMs, countedOnMs), password))
      this.#expiry.touch(sessionId);
  }

  /** The caller's peer has checked that it is the super user, so only its session can fail the authorization. */
  #planRevocation(caller: Caller, sessionId: number): void {
    const planner = this.#planner;
    const session = planner.session(sessionId);
    const authorization = planner.authorize(caller, "/", Permission.admin);
    if (authorization !== ErrorCode.ok || !session || isRevoked(session)) {
      planner.answerWith(authorization || (session ? ErrorCode.ok : ErrorCode.noNode));
      return;
    }
    this.#revoke(session, { by: hexOf(caller.sessionId) });
  }

  #revoke({ id, timeoutMs, password }: SessionRecord, fields: Record<string, string>): void {
    this.#planner.resumeSession(id, REVOKED_CONNECTION_ID, timeoutMs, password);
    this.#expiry.revoking(id);
    this.#host.environment.log("info", "Revoking a session", { session: hexOf(id), ...fields });
  }

  #acceptReconfig(authorization: ErrorCode, body: Reader): ErrorCode {
    if (authorization !== ErrorCode.ok && authorization !== ErrorCode.noAuth) return authorization;
    const change = readChange(body, this.#term.membership);
    return typeof change === "number" ? change : this.#changeMembers(change, authorization);
  }

  /** In ZooKeeper's order, where the ACL comes last. */
  #changeMembers(change: MemberChange, authorization: ErrorCode): ErrorCode {
    const refusal = this.#term.refusalOf(change);
    if (refusal) return REFUSAL_CODES.get(refusal) ?? ErrorCode.badArguments;
    if (authorization === ErrorCode.ok) this.#term.reconfigure(change);
    return authorization;
  }

  #planExpiries(countMax: number): number {
    let count = 0;
    for (const sessionId of this.#expiry.due) {
      this.#expiry.due.delete(sessionId);
      const planned = this.#planner.session(sessionId);
      // A follower may have told the client of a longer timeout, which this peer has yet to apply.
      if (!planned || planned.timeoutMs > (this.#tree.sessions.get(sessionId)?.timeoutMs ?? 0)) continue;
      this.#planner.expireSession(sessionId);
      this.#host.environment.log("info", "A session expired", { session: hexOf(sessionId) });
      if (++count === countMax) break;
    }
    return count;
  }
}
