import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Replica, ReplicaOptions, StateMachine } from "@pocketzoo/replication";
import { anything, integer, must, object, type Rules } from "@pocketzoo/utilities";
import { LinkGate } from "./link-gate.ts";
import { type LoopbackServer, listenOnLoopback } from "./loopback-server.ts";
import { ReplicaSlot } from "./replica-slot.ts";
import { TestGroup } from "./test-group.ts";

export interface TestReplicasOptions<Command = unknown, Result = unknown, Value = unknown>
  extends Pick<ReplicaOptions, "failureTimeoutMs" | "logger"> {
  /** Makes a machine with an empty state. It is called at each start, so a restart can deploy new code. */
  machine: (id: number) => StateMachine<Command, Result, Value>;
  /** From 1 to 15, all of them voters. Default: 3. */
  size?: number | undefined;
}

const RULES: Rules<TestReplicasOptions> = {
  machine: must("a function that returns a new state machine for each replica", (value) => typeof value === "function"),
  size: integer(1, 15),
  // `startReplica` checks these.
  failureTimeoutMs: anything,
  logger: anything,
};

/** Real replicas of a state machine, in temporary directories, with fault injection. They run on the caller's thread. */
export class TestReplicas<Command = unknown, Result = unknown> extends TestGroup<Replica<Command, Result>> {
  readonly #slots: ReplicaSlot<Command, Result>[];
  readonly #servers: LoopbackServer[] = [];
  readonly #directory: string;

  /** @internal Use `startTestReplicas`. */
  static async start<Command, Result>(
    options: TestReplicasOptions<Command, Result>,
  ): Promise<TestReplicas<Command, Result>> {
    const group = new TestReplicas<Command, Result>([], await mkdtemp(join(tmpdir(), "pocketzoo-")));
    try {
      await group.#populate(options);
      await Promise.all(group.replicas.map((replica) => replica.ready()));
      return group;
    } catch (error) {
      await group.close();
      throw error;
    }
  }

  private constructor(slots: ReplicaSlot<Command, Result>[], directory: string) {
    super(slots, "replica");
    this.#slots = slots;
    this.#directory = directory;
  }

  /** In the order of their ids. A restart replaces a replica's handle. */
  get replicas(): readonly Replica<Command, Result>[] {
    return this.handles();
  }

  replica(id: number): Replica<Command, Result> {
    return this.slotIn(this.#slots, id).handle;
  }

  /** @internal */
  protected async shutDown(): Promise<void> {
    await Promise.all(this.replicas.map((replica) => replica.close()));
    await Promise.all(this.#servers.map((server) => server.close()));
    await rm(this.#directory, { recursive: true, force: true });
  }

  async #populate({ machine, size = 3, ...common }: TestReplicasOptions<Command, Result>): Promise<void> {
    const gates = Array.from({ length: size }, () => new LinkGate());
    for (const gate of gates) this.#servers.push(await listenOnLoopback((socket) => gate.accept(socket)));
    const peers = Object.fromEntries(this.#servers.map(({ address }, index) => [index + 1, address]));
    for (const [index, gate] of gates.entries()) {
      const id = index + 1;
      const options = { ...common, id, peers, dataDir: join(this.#directory, String(id)) };
      this.#slots.push(await ReplicaSlot.start({ options, gate, newMachine: () => machine(id) }));
    }
  }
}

/** Resolves once every replica serves. */
export async function startTestReplicas<Command = unknown, Result = unknown, Value = unknown>(
  options: TestReplicasOptions<Command, Result, Value>,
): Promise<TestReplicas<Command, Result>> {
  object(RULES, "machine")(options, "");
  return TestReplicas.start(options);
}
