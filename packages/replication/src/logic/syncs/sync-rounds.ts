/**
 * A sync is a quorum round that writes nothing.
 *
 *   1. A replica sends `sync` to its leader, which notes the last zxid that it has proposed.
 *   2. The leader waits until a quorum is known to have been in its epoch since then. It counts itself, the asker, and
 *      each voter that answers a later `confirm`.
 *   3. It sends that zxid back in `synced`, and the replica waits until it has applied that much.
 *
 * Invariant: no later epoch had a quorum when the sync was called, since a promise is never taken back. So whatever had
 * been acknowledged is at or before the zxid. The commit point would not do: a follower may learn of a commit first.
 */
import type { Membership, PeerId, Zab, Zxid } from "@pocketzoo/zab";
import type { SyncMessage } from "../links/messages.ts";

interface Asked {
  readonly from: PeerId;
  readonly serial: number;
  readonly zxid: Zxid;
  /** The first round that begins after it came. */
  readonly round: number;
}

/** The leader's side, for one term. */
export class SyncRounds {
  readonly #zab: Zab;
  readonly #send: (to: PeerId, message: SyncMessage) => void;
  /** One for each turn of each replica that has syncs waiting. Each replica bounds its own. */
  #asked: Asked[] = [];
  #round = 0;
  /** The latest round that each peer has confirmed, over its present link. */
  readonly #confirmed = new Map<PeerId, number>();
  #isRoundDue = false;

  constructor(zab: Zab, send: (to: PeerId, message: SyncMessage) => void) {
    this.#zab = zab;
    this.#send = send;
  }

  ask(from: PeerId, epoch: number, serial: number): void {
    if (epoch !== this.#zab.establishedEpoch) return;
    this.#asked.push({ from, serial, zxid: this.#zab.position.lastZxid, round: this.#round + 1 });
  }

  confirm(from: PeerId, epoch: number, round: number): void {
    if (epoch === this.#zab.establishedEpoch) this.#confirmed.set(from, round);
  }

  /** The next link may be to another disk. */
  linkDown(peer: PeerId): void {
    this.#confirmed.delete(peer);
    this.#asked = this.#asked.filter(({ from }) => from !== peer);
  }

  /** A voter that was catching up has not answered. */
  tick(): void {
    this.#isRoundDue = this.#asked.length > 0;
  }

  /**
   * In place of a round, which a voter of format version 2 cannot confirm. An entry that is proposed now commits only
   * with a quorum in this epoch.
   */
  answerByEntry(): void {
    const zab = this.#zab;
    if (this.#asked.length === 0 || !zab.canProposeMembership) return;
    const before = zab.position.lastZxid;
    zab.proposeMembership(zab.membership as Membership);
    const zxid = zab.position.lastZxid;
    if (zxid === before) return;
    for (const { from, serial } of this.#asked.splice(0)) this.#send(from, { type: "synced", serial, zxid });
  }

  /** Answers those that have their quorum, and begins one round for the rest. Call it only while leading. */
  advance(): void {
    if (this.#asked.length === 0) return;
    const zab = this.#zab;
    const waiting: Asked[] = [];
    for (const asked of this.#asked) {
      const { from, serial, zxid, round } = asked;
      const hasQuorum = zab.hasQuorumWith((peer) => peer === from || (this.#confirmed.get(peer) ?? 0) >= round);
      if (hasQuorum) this.#send(from, { type: "synced", serial, zxid });
      else waiting.push(asked);
    }
    this.#asked = waiting;
    if (!waiting.some(({ round }) => this.#isRoundDue || round > this.#round)) return;
    this.#isRoundDue = false;
    const message = { type: "confirm", epoch: zab.establishedEpoch as number, round: ++this.#round } as const;
    for (const { id } of zab.membership?.seats ?? []) if (id !== zab.id) this.#send(id, message);
  }
}
