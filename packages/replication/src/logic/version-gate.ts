import type { PeerId, SnapshotSource, Zab, Zxid } from "@pocketzoo/zab";
import type { Hello } from "./links/hello.ts";
import type { Links } from "./links/links.ts";
import type { Machine } from "./machine.ts";

/** Then the peer is let in again, since another leader may have synced it. If it makes the quorum, that costs an election. */
const REFUSED_MS = 10_000;

const UNREADABLE_STATE =
  "it needs a snapshot with a value, such as half an emoji, -0 or an object without a prototype, that its release would change. Upgrade it";

interface Withheld {
  readonly incarnation: number;
  /** Of the state that it could not read. */
  readonly zxid: Zxid;
  refusedMs: number;
}

/** Keeps out a peer of format version 2 whose state would come to differ from the others'. */
export class VersionGate {
  readonly #machine: Machine<never>;
  readonly #links: Pick<Links, "hellos" | "drop">;
  readonly #zab: Pick<Zab, "delivered" | "establishedEpoch">;
  readonly #withheld = new Map<PeerId, Withheld>();

  constructor(
    machine: Machine<never>,
    links: Pick<Links, "hellos" | "drop">,
    zab: Pick<Zab, "delivered" | "establishedEpoch">,
  ) {
    this.#machine = machine;
    this.#links = links;
    this.#zab = zab;
  }

  refusal(hello: Hello): string | undefined {
    if (!isOfVersion2(hello)) return undefined;
    // It would apply every command by the first version's rules.
    const version = this.#machine.version ?? 1;
    if (version > 1)
      return `its release knows no machine versions, and the ensemble is at version ${version}. Upgrade it`;
    return this.#withheld.get(hello.from)?.refusedMs ? UNREADABLE_STATE : undefined;
  }

  /** If there is none that the follower would read as it is, the next tick drops its link. */
  snapshotFor(follower: PeerId): SnapshotSource | undefined {
    if (!this.#machine.snapshotOfVersion2) return this.#machine.snapshot();
    const hello = this.#helloOf(follower);
    if (!hello || this.refusal(hello)) return undefined;
    const source = isOfVersion2(hello) ? this.#snapshotOfVersion2(hello) : this.#machine.snapshot();
    const isSameFormat = (): boolean => this.#helloOf(follower)?.versions.newest === hello.versions.newest;
    return source && { ...source, reopen: () => (isSameFormat() ? source.reopen?.() : undefined) };
  }

  tick(elapsedMs: number): void {
    for (const hello of this.#links.hellos()) {
      const refusal = this.refusal(hello);
      if (refusal) this.#links.drop(hello.from, refusal);
    }
    for (const each of this.#withheld.values()) each.refusedMs = Math.max(0, each.refusedMs - elapsedMs);
  }

  #snapshotOfVersion2({ from, incarnation }: Hello): SnapshotSource | undefined {
    const last = this.#withheld.get(from);
    if (last?.incarnation === incarnation && !this.#mayTryAgain(last)) {
      last.refusedMs = REFUSED_MS;
      return undefined;
    }
    const source = this.#machine.snapshotOfVersion2?.();
    if (source) this.#withheld.delete(from);
    else this.#withheld.set(from, { incarnation, zxid: this.#zab.delivered.zxid, refusedMs: REFUSED_MS });
    return source;
  }

  /** A snapshot may pause a leader until it is deposed. The state moves only under an established one, so this cannot loop. */
  #mayTryAgain({ zxid }: Withheld): boolean {
    return this.#zab.establishedEpoch === undefined && this.#zab.delivered.zxid !== zxid;
  }

  #helloOf(peer: PeerId): Hello | undefined {
    return this.#links.hellos().find(({ from }) => from === peer);
  }
}

function isOfVersion2({ versions }: Hello): boolean {
  return versions.newest <= 2;
}
