import { invariant } from "../invariant.ts";
import { entryBytes } from "../log/history.ts";
import { compareLineage } from "../log/lineage.ts";
import type { Checkpoint } from "../log/stored.ts";
import type { DiskId, PeerId } from "../membership/membership.ts";
import type { FollowerMessage, LeaderMessage, Notice } from "../messages.ts";
import type { ZabState } from "../state.ts";
import type { Zxid } from "../zxid.ts";

/** One attempt to follow. Observers run the same code: it is the leader that does not count them. */
export class Follower {
  readonly leader: PeerId;
  readonly leaderAttempt: number;
  /** Why this attempt is over, once it is. */
  resignation: string | undefined;
  /** Set if following would discard a committed entry. */
  conflict: "stale" | "diverged" | undefined;
  /** Clients may be served once this much is delivered. */
  servesFrom: Zxid | undefined;

  readonly #replica: ZabState;
  readonly #attempt: number;
  readonly #leaderDiskId: DiskId;
  /** Undefined until the leader answers this attempt. What it sends before that was meant for an earlier one. */
  #epoch: number | undefined;
  #incoming: { readonly checkpoint: Checkpoint; bytes: number } | undefined;
  #receivedBytes = 0;
  #isSynced = false;
  #owesAck = false;
  #isClosed = false;

  constructor(
    replica: ZabState,
    attempt: number,
    leader: PeerId,
    { attempt: leaderAttempt, diskId: leaderDiskId }: Notice,
  ) {
    this.#replica = replica;
    this.#attempt = attempt;
    this.#leaderDiskId = leaderDiskId;
    this.leader = leader;
    this.leaderAttempt = leaderAttempt;
    const { diskId, ensemble, acceptedEpoch } = replica.record;
    replica.send(leader, {
      type: "followerInfo",
      leaderAttempt,
      attempt,
      diskId,
      isBound: ensemble !== null,
      acceptedEpoch,
    });
  }

  get isReceivingSnapshot(): boolean {
    return this.#incoming !== undefined;
  }

  receive(message: LeaderMessage): void {
    if (message.type === "leaderInfo") {
      if (message.attempt === this.#attempt) this.#promise(message);
      return;
    }
    if (this.#epoch === undefined) return;
    const replica = this.#replica;
    switch (message.type) {
      case "diff":
        if (message.zxid !== replica.history.last) replica.truncate(message.zxid);
        break;
      case "snapshotBegin":
        this.#incoming = { checkpoint: message.checkpoint, bytes: 0 };
        replica.write({ kind: "snapshotBegin", checkpoint: message.checkpoint });
        replica.work.deliveries.push({ kind: "snapshotBegin" });
        break;
      case "snapshotChunk":
        invariant(this.#incoming, "a snapshot chunk follows the snapshot's start");
        this.#incoming.bytes += message.chunk.length;
        this.#received(message.chunk.length);
        replica.write({ kind: "snapshotChunk", chunk: message.chunk });
        replica.work.deliveries.push({ kind: "snapshotChunk", chunk: message.chunk });
        break;
      case "snapshotEnd":
        invariant(this.#incoming, "a snapshot's end follows its start");
        replica.install(this.#incoming.checkpoint, this.#incoming.bytes);
        replica.work.deliveries.push({ kind: "snapshotEnd" });
        this.#incoming = undefined;
        break;
      case "entries":
        if (message.entries.length > 0) replica.append(message.entries);
        for (const entry of message.entries) this.#received(entryBytes(entry));
        replica.history.commit(message.committed);
        if (message.durable > 0n)
          replica.witness.see(this.#leaderDiskId, { epoch: this.#epoch, zxid: message.durable });
        replica.heldByAll = message.heldByAll;
        break;
      case "newLeader":
        // Ordered after the history: the other way round, a crash could leave an old history with a winning vote.
        if (replica.record.currentEpoch < this.#epoch) replica.updateRecord({ currentEpoch: this.#epoch });
        this.#isSynced = true;
        this.#owesAck = true;
        break;
      case "upToDate":
        this.servesFrom = message.committed;
        break;
    }
  }

  advance(): void {
    const { history, limits, isLogFull } = this.#replica;
    const isSwamped =
      history.undeliveredBytes > limits.undeliveredBytesMax && history.delivered.zxid < history.committed;
    if (!this.#owesAck || isSwamped || isLogFull) return;
    this.#owesAck = false;
    this.#sendWhenDurable({ type: "ack", zxid: history.last, isSynced: this.#isSynced, bytes: this.#receivedBytes });
  }

  close(): void {
    this.#isClosed = true;
  }

  #promise({ epoch, ensemble, lineage }: Extract<LeaderMessage, { type: "leaderInfo" }>): void {
    const replica = this.#replica;
    const { record, history } = replica;
    const relation = compareLineage(replica.lineage(), history.committed, lineage);
    if (record.ensemble ? record.ensemble.id !== ensemble.id : history.last > 0n) {
      this.resignation = "it holds the data of another ensemble";
    } else if (epoch < record.acceptedEpoch) {
      this.resignation = "it has promised a later epoch";
    } else if (relation !== "compatible") {
      this.conflict = relation;
      this.resignation = `peer ${this.leader} lacks entries that were committed`;
    } else {
      const isNewPromise = epoch > record.acceptedEpoch;
      if (isNewPromise || !record.ensemble) replica.updateRecord({ acceptedEpoch: epoch, ensemble });
      this.#epoch = epoch;
      this.#sendWhenDurable({ type: "ackEpoch", position: replica.position, isNewPromise });
    }
  }

  #received(bytes: number): void {
    this.#receivedBytes += bytes;
    this.#owesAck = true;
  }

  #sendWhenDurable(message: FollowerMessage): void {
    this.#replica.whenDurable(() => {
      if (!this.#isClosed) this.#replica.send(this.leader, message);
    });
  }
}
