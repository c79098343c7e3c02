import type { PeerId, SnapshotSource } from "@pocketzoo/zab";
import type { Hello } from "./links/hello.ts";
import type { Links } from "./links/links.ts";
import type { Machine } from "./machine.ts";

const UNREADABLE_STATE =
  "it needs a snapshot with a value, such as half an emoji or -0, that its release would change. Upgrade it";

/** Keeps out a peer of format version 2 whose state would come to differ from the others'. */
export class VersionGate {
  readonly #machine: Machine<never>;
  readonly #links: Pick<Links, "hellos" | "drop">;
  /** The processes whose snapshot was withheld. Each is tried once, since a try may pause a leader until it is deposed. */
  readonly #withheldIncarnations = new Map<PeerId, number>();

  constructor(machine: Machine<never>, links: Pick<Links, "hellos" | "drop">) {
    this.#machine = machine;
    this.#links = links;
  }

  refusal({ from, versions, incarnation }: Hello): string | undefined {
    if (versions.newest > 2) return undefined;
    // It would apply every command by the first version's rules.
    const version = this.#machine.version ?? 1;
    if (version > 1)
      return `its release knows no machine versions, and the ensemble is at version ${version}. Upgrade it`;
    return this.#withheldIncarnations.get(from) === incarnation ? UNREADABLE_STATE : undefined;
  }

  /** If there is none that the follower would read as it is, the next tick drops its link. */
  snapshotFor(follower: PeerId): SnapshotSource | undefined {
    const machine = this.#machine;
    const hello = this.#links.hellos().find(({ from }) => from === follower);
    if (!hello || hello.versions.newest > 2 || !machine.snapshotOfVersion2) return machine.snapshot();
    if (this.refusal(hello)) return undefined;
    const source = machine.snapshotOfVersion2();
    if (!source) this.#withheldIncarnations.set(follower, hello.incarnation);
    return source;
  }

  tick(): void {
    for (const hello of this.#links.hellos()) {
      const refusal = this.refusal(hello);
      if (refusal) this.#links.drop(hello.from, refusal);
    }
  }
}
