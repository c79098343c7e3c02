import type { PeerId } from "../membership/membership.ts";
import type { SnapshotSource } from "../work.ts";
import type { Zxid } from "../zxid.ts";
import type { History } from "./history.ts";
import type { Checkpoint } from "./stored.ts";

/** In failure timeouts. */
const KEPT_TIMEOUTS = 60;

export type OpenSnapshotFor = (follower: PeerId) => SnapshotSource | undefined;

interface Kept {
  readonly checkpoint: Checkpoint;
  readonly reopen: () => SnapshotSource | undefined;
  ticksLeft: number;
}

/**
 * The snapshots that followers have yet to install. Opening one may pause a leader for so long that it is deposed. It
 * sends the same one when it next leads, so each peer pauses at most once for a follower.
 */
export class OutgoingSnapshots {
  readonly #openSnapshot: OpenSnapshotFor;
  readonly #keptTicks: number;
  readonly #kept = new Map<PeerId, Kept>();

  constructor(openSnapshot: OpenSnapshotFor, failureTicks: number) {
    this.#openSnapshot = openSnapshot;
    this.#keptTicks = KEPT_TIMEOUTS * failureTicks;
  }

  /** The history must keep the entries after these. */
  get zxids(): Zxid[] {
    return [...this.#kept.values()].map(({ checkpoint }) => checkpoint.zxid);
  }

  /** The history has every entry after the checkpoint. */
  open(
    peer: PeerId,
    history: History,
  ): { readonly checkpoint: Checkpoint; readonly source: SnapshotSource } | undefined {
    const kept = this.#kept.get(peer);
    const reopened = kept && kept.checkpoint.zxid >= history.base && kept.reopen();
    if (reopened) return { checkpoint: kept.checkpoint, source: reopened };
    this.release(peer);
    const [checkpoint, source] = [history.delivered, this.#openSnapshot(peer)];
    if (!source) return undefined;
    const { reopen } = source;
    if (reopen) this.#kept.set(peer, { checkpoint, reopen, ticksLeft: this.#keptTicks });
    return { checkpoint, source };
  }

  release(peer: PeerId): void {
    this.#kept.delete(peer);
  }

  tick(): void {
    for (const [peer, kept] of this.#kept) if (--kept.ticksLeft === 0) this.release(peer);
  }
}
