import { invariant } from "../invariant.ts";
import { entryBytes } from "../log/history.ts";
import type { EnsembleRecord } from "../membership/ensemble.ts";
import type { DiskId, PeerId } from "../membership/membership.ts";
import type { FollowerMessage, LeaderMessage } from "../messages.ts";
import type { ZabState } from "../state.ts";
import type { SnapshotSource } from "../work.ts";
import { earlier, type Position, type Zxid } from "../zxid.ts";

type Of<Type extends FollowerMessage["type"]> = Extract<FollowerMessage, { type: Type }>;

/** The leader's view of one follower or observer, and the stream that it sends there. */
export class Learner {
  readonly id: PeerId;
  readonly diskId: DiskId;
  readonly attempt: number;
  /** Its answer to LEADERINFO. */
  promise: { readonly position: Position; readonly isNewPromise: boolean } | undefined;
  /** Durable on its disk, under this epoch. Undefined until it has acknowledged NEWLEADER. */
  acked: Zxid | undefined;

  readonly #replica: ZabState;
  /** The last milestone sent. */
  #stage: "nothing" | "leaderInfo" | "history" | "newLeader" | "upToDate" = "nothing";
  #snapshot: SnapshotSource | undefined;
  #sent: Zxid | undefined;
  #sentCommitted: Zxid = 0n;
  #sentBytes = 0;
  #ackedBytes = 0;
  /** The commit point when its stream began. */
  #caughtUpAt: Zxid = 0n;

  constructor(replica: ZabState, id: PeerId, info: Of<"followerInfo">) {
    this.#replica = replica;
    this.id = id;
    this.diskId = info.diskId;
    this.attempt = info.attempt;
  }

  /** The stream needs the entries after this one. Undefined before it began. */
  get sent(): Zxid | undefined {
    return this.#sent;
  }

  get isCaughtUp(): boolean {
    return this.acked !== undefined && this.acked >= this.#caughtUpAt;
  }

  invite(epoch: number, ensemble: EnsembleRecord): void {
    if (this.#stage !== "nothing") return;
    this.#stage = "leaderInfo";
    this.#send({ type: "leaderInfo", attempt: this.attempt, epoch, ensemble, lineage: this.#replica.lineage() });
  }

  acknowledge({ zxid, isSynced, bytes }: Of<"ack">): void {
    this.#ackedBytes = bytes;
    if (!isSynced) return;
    invariant(this.#sent !== undefined && zxid <= this.#sent, "a follower acknowledges only what it was sent");
    this.acked = zxid;
  }

  /** Sends what the window allows. `startZxid` ends the leader's starting history; once established, it has a commit point. */
  stream(startZxid: Zxid, commitPoint: Zxid | undefined): void {
    if (!this.promise) return;
    const { history } = this.#replica;
    const from = this.#sent ?? this.#begin(this.promise.position.lastZxid);
    if (from === undefined) return;
    if (this.#snapshot) this.#sendChunks(this.#snapshot);
    if (this.#snapshot) return;

    const sent = this.#sendEntries(from, commitPoint ?? history.committed);
    if (this.#stage === "history" && sent >= startZxid) {
      this.#stage = "newLeader";
      this.#send({ type: "newLeader" });
    }
    if (this.#stage === "newLeader" && commitPoint !== undefined && this.acked !== undefined) {
      this.#stage = "upToDate";
      this.#replica.outgoingSnapshots.release(this.id);
      this.#send({ type: "upToDate", committed: history.committed });
    }
  }

  close(): void {
    this.#snapshot?.cancel();
  }

  /** A snapshot is chosen only if it lies beyond the follower's last entry, so no shared entry is ever discarded. */
  #begin(lastZxid: Zxid): Zxid | undefined {
    const { history, work } = this.#replica;
    const shared = history.floor(lastZxid);
    if (shared === undefined) {
      const opened = this.#replica.outgoingSnapshots.open(this.id, history);
      if (!opened) return undefined;
      const { source, checkpoint } = opened;
      this.#snapshot = source;
      this.#send({ type: "snapshotBegin", checkpoint });
      this.#sent = checkpoint.zxid;
    } else {
      this.#send({ type: "diff", zxid: shared });
      this.#sent = shared;
    }
    const method = shared === undefined ? "SNAP" : shared === lastZxid ? "DIFF" : "TRUNC";
    work.reports.push({ kind: "synced", peer: this.id, method });
    this.#stage = "history";
    this.#caughtUpAt = history.committed;
    return this.#sent;
  }

  /** It must outpace the new entries, which pile up meanwhile, so a turn sends more of it than it delivers. */
  #sendChunks(snapshot: SnapshotSource): void {
    const turnEndBytes = this.#sentBytes + 2 * this.#replica.limits.turnBytes;
    while (this.#windowBytes() > 0) {
      if (this.#sentBytes >= turnEndBytes) {
        this.#replica.work.hasMore = true;
        return;
      }
      const chunk = snapshot.next();
      if (!chunk) {
        this.#snapshot = undefined;
        this.#send({ type: "snapshotEnd" });
        return;
      }
      this.#sentBytes += chunk.length;
      this.#send({ type: "snapshotChunk", chunk });
    }
  }

  #sendEntries(from: Zxid, commitPoint: Zxid): Zxid {
    const { history } = this.#replica;
    const entries = history.between(from, history.last, this.#windowBytes());
    const sent = entries.at(-1)?.zxid ?? from;
    const committed = earlier(commitPoint, sent);
    const isNews = committed > this.#sentCommitted;
    if (isNews) this.#sentCommitted = committed;
    if (isNews || entries.length > 0) {
      const { progress, heldByAll } = this.#replica;
      this.#send({ type: "entries", entries, committed: this.#sentCommitted, durable: progress.zxid, heldByAll });
    }
    for (const entry of entries) this.#sentBytes += entryBytes(entry);
    this.#sent = sent;
    return sent;
  }

  #windowBytes(): number {
    return this.#replica.limits.windowBytes - (this.#sentBytes - this.#ackedBytes);
  }

  #send(message: LeaderMessage): void {
    this.#replica.send(this.id, message);
  }
}
