import { setTimeout as sleep } from "node:timers/promises";
import { connect } from "@pocketzoo/client";
import { isLost } from "../history/workload.ts";

const SESSION_TIMEOUT_MS = 4000;
const VISIT_MS = 250;
const NODES_PER_VISIT = 8;
const ABANDONED_ONE_IN = 4;
const PAYLOAD = Buffer.alloc(192 * 1024, "payload");

/** Sessions that come, use every kind of watch on names never used before, and go: some without a goodbye. */
export class Churn {
  isRunning = true;
  visits = 0;
  /** Visits cut short by a lost connection. */
  interruptions = 0;
  readonly #connectString: string;

  constructor(connectString: string) {
    this.#connectString = connectString;
  }

  async drive() {
    while (this.isRunning) await Promise.all([this.#visit(++this.visits), sleep(VISIT_MS)]);
  }

  async #visit(number: number) {
    const client = await connect(this.#connectString, { sessionTimeoutMs: SESSION_TIMEOUT_MS });
    const home = `/visit-${number}`;
    const watch = () => {};
    try {
      await client.watch(home, { recursive: true });
      await client.watch(`/never-${number}`);
      await client.exists(`/never-${number}`, { watch });
      await Promise.all(
        Array.from({ length: NODES_PER_VISIT }, async (_, index) => {
          const acl = [{ scheme: "world", id: "anyone", permissions: 31 }, uniqueAclEntry(number)];
          const options = { ephemeral: true, sequential: true, parents: "container", acl } as const;
          const path = await client.create(`${home}/node-`, "x".repeat(index * 100), options);
          await Promise.all([client.get(path, { watch }), client.children(home, { watch })]);
          if (index % 2 === 0) await client.set(path, index % 4 === 0 ? PAYLOAD : "small");
          if (index % 3 === 0) await client.delete(path);
        }),
      );
    } catch (error) {
      if (!isLost(error)) throw error;
      this.interruptions++;
    }
    await client.close({ keepSession: number % ABANDONED_ONE_IN === 0 });
  }
}

function uniqueAclEntry(number: number) {
  return { scheme: "digest", id: `visitor-${number}:${"A".repeat(27)}=`, permissions: 1 };
}
