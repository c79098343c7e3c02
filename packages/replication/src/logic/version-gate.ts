import type { PeerId, SnapshotSource } from "@pocketzoo/zab";
import type { Hello } from "./links/hello.ts";
import type { Links } from "./links/links.ts";
import type { Machine } from "./machine.ts";

/** Each try costs the leader a snapshot, and an election if that peer made its quorum. */
const RETRY_MS = 10_000;

const UNREADABLE_STATE =
  "it needs a snapshot with a value, such as half an emoji or -0, that its release would change. Upgrade it";

/** Keeps out a peer of format version 2 whose state would come to differ from the others'. */
export class VersionGate {
  readonly #machine: Machine<never>;
  readonly #links: Pick<Links, "versionOf" | "hellos" | "drop">;
  /** For each peer whose snapshot was withheld, the time until the next try. The value may have gone by then. */
  readonly #retryMs = new Map<PeerId, number>();

  constructor(machine: Machine<never>, links: Pick<Links, "versionOf" | "hellos" | "drop">) {
    this.#machine = machine;
    this.#links = links;
  }

  refusal({ from, versions }: Hello): string | undefined {
    return versions.newest > 2 ? undefined : this.#refusalOfVersion2(from);
  }

  /** If there is none that the follower would read as it is, the next tick drops its link. */
  snapshotFor(follower: PeerId): SnapshotSource | undefined {
    const machine = this.#machine;
    if (this.#links.versionOf(follower) !== 2 || !machine.snapshotOfVersion2) return machine.snapshot();
    if (this.#refusalOfVersion2(follower)) return undefined;
    const source = machine.snapshotOfVersion2();
    if (!source) this.#retryMs.set(follower, RETRY_MS);
    return source;
  }

  tick(elapsedMs: number): void {
    for (const hello of this.#links.hellos()) {
      const refusal = this.refusal(hello);
      if (refusal) this.#links.drop(hello.from, refusal);
    }
    for (const [peer, leftMs] of this.#retryMs) {
      if (leftMs > elapsedMs) this.#retryMs.set(peer, leftMs - elapsedMs);
      else this.#retryMs.delete(peer);
    }
  }

  #refusalOfVersion2(peer: PeerId): string | undefined {
    // It would apply every command by the first version's rules.
    const version = this.#machine.version ?? 1;
    if (version > 1)
      return `its release knows no machine versions, and the ensemble is at version ${version}. Upgrade it`;
    return this.#retryMs.has(peer) ? UNREADABLE_STATE : undefined;
  }
}
