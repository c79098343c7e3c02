import type { PeerId, Zab, Zxid } from "@pocketzoo/zab";
import type { Links } from "../links/links.ts";
import type { SyncMessage } from "../links/messages.ts";
import { SyncRequests } from "./sync-requests.ts";
import { SyncRounds } from "./sync-rounds.ts";

/** A replica's part in syncs: it asks, it confirms its leader, and while it leads it answers. */
export class Syncs {
  readonly requests: SyncRequests;
  readonly #zab: Zab;
  readonly #links: Links;
  /** Of the attempt to lead in which it was made. */
  #term: { readonly attempt: number; readonly rounds: SyncRounds } | undefined;

  constructor(zab: Zab, links: Links, firstSerial: number) {
    this.#zab = zab;
    this.#links = links;
    this.requests = new SyncRequests(firstSerial);
  }

  receive(from: PeerId, message: SyncMessage): void {
    const zab = this.#zab;
    if (message.type === "sync") this.#rounds()?.ask(from, message.epoch, message.serial);
    else if (message.type === "confirmed") this.#rounds()?.confirm(from, message.epoch, message.round);
    else if (from !== zab.leader || zab.role === "looking") return;
    else if (message.type === "synced") this.requests.answered(message.serial, message.zxid);
    else if (message.epoch === zab.record.acceptedEpoch) this.#send(from, { ...message, type: "confirmed" });
  }

  linkDown(peer: PeerId): void {
    this.#term?.rounds.linkDown(peer);
  }

  tick(): void {
    this.#term?.rounds.tick();
  }

  /** Call in each turn in which the replica serves, once it has applied up to `applied`. */
  advance(applied: Zxid): void {
    const zab = this.#zab;
    const request = this.requests.takeUnsent(zab.record.acceptedEpoch);
    if (request) this.#send(zab.leader as PeerId, request);
    this.#rounds()?.advance();
    this.requests.settle(applied);
  }

  /** For the askers that do not know of a peer of format version 2. Writes wait for the entry, so call it once a tick. */
  answerByEntry(): void {
    this.#rounds()?.answerByEntry();
  }

  #rounds(): SyncRounds | undefined {
    const zab = this.#zab;
    if (zab.establishedEpoch === undefined) return undefined;
    if (this.#term?.attempt !== zab.attempt)
      this.#term = { attempt: zab.attempt, rounds: new SyncRounds(zab, (to, message) => this.#send(to, message)) };
    return this.#term.rounds;
  }

  #send(to: PeerId, message: SyncMessage): void {
    if (to === this.#zab.id) this.receive(to, message);
    else if (this.#links.versionOf(to) !== 2) this.#links.send(to, message);
  }
}
