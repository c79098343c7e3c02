import { type Client, NodeExistsError, sleep } from "@pocketzoo/client";
import { cacheChildren, lock } from "@pocketzoo/recipes";
import { isLost } from "../../history/workload.ts";
import type { Process } from "../world.ts";
import { type Deployment, type Replica, SESSION_TIMEOUT_MS } from "./deployment.ts";
import type { Oracle } from "./oracle.ts";

const HOLD_MS = 1500;
export const WRITES = "/writes";

interface Application {
  readonly process: Process;
  zk?: Client;
  cache?: Awaited<ReturnType<typeof cacheChildren>>;
}

/** Beside each replica, a process that outlives its restarts. It contends for one lock, writes under it, and follows the writes. */
export class Applications {
  /** Every write that was acknowledged. */
  readonly written: { path: string; sentAtMs: number }[] = [];
  readonly #deployment: Deployment;
  readonly #oracle: Oracle;
  readonly #running = new Map<Replica, Application>();
  readonly #grants = new Map<Application, { held: boolean }>();
  #highestToken = 0n;
  #serial = 0;

  constructor(deployment: Deployment, oracle: Oracle) {
    this.#deployment = deployment;
    this.#oracle = oracle;
    const watch = () => {
      this.#checkHolders();
      deployment.world.after(200, watch);
    };
    watch();
  }

  start(replica: Replica) {
    if (this.#running.has(replica) || replica.isForeign) return;
    const deployment = this.#deployment;
    const connecting = deployment.connect([replica], { sessionTimeoutMs: SESSION_TIMEOUT_MS, isBeside: true });
    const application: Application = { process: deployment.applications.at(-1) };
    this.#running.set(replica, application);
    deployment.world.watch(connecting.then((zk) => this.#drive(Object.assign(application, { zk }), replica)));
  }

  stop(replica: Replica) {
    const application = this.#running.get(replica);
    if (!application) return;
    application.process.isAlive = false;
    for (const wire of this.#deployment.network.wiresOf(application.process)) wire.close();
    this.#running.delete(replica);
    this.#grants.delete(application);
  }

  /** The writes that the application beside `replica` believes to exist, if it follows them. */
  viewOf(replica: Replica) {
    const cache = this.#running.get(replica)?.cache;
    return cache && [...cache.nodes.keys()].sort();
  }

  async #drive(application: Application, replica: Replica) {
    const { zk } = application;
    for (;;) {
      await zk.connected();
      try {
        if (replica.id <= 2) application.cache ??= await cacheChildren(zk, WRITES);
        const grant = await lock(zk, "/lock");
        try {
          this.#granted(application, grant);
          await this.#write(zk, replica);
          await sleep(zk.runtime, HOLD_MS);
        } finally {
          await grant.release();
        }
      } catch (error) {
        if (!isLost(error) && !/lock was lost|LockLost/i.test(`${error.name} ${error.message}`)) throw error;
      }
    }
  }

  async #write(zk: Client, replica: Replica) {
    const [path, sentAtMs] = [`${WRITES}/${++this.#serial}`, this.#deployment.world.nowMs];
    await zk
      .create(path, "", { parents: true })
      .catch((error) => error instanceof NodeExistsError || Promise.reject(error));
    this.written.push({ path, sentAtMs });
    if (replica.logic) this.#oracle.acknowledged(replica.logic.replicator.applied.zxid);
  }

  #granted(application: Application, grant) {
    this.#grants.set(application, grant);
    if (!grant.held) return;
    this.#checkHolders();
    if (grant.token <= this.#highestToken)
      this.#oracle.breach("tokens", `token ${grant.token} after ${this.#highestToken}`);
    this.#highestToken = grant.token;
    this.#oracle.acknowledged(grant.token);
  }

  #checkHolders() {
    const holders = [...this.#grants].filter(([, { held }]) => held).map(([{ process }]) => process.host);
    const leasedAtMs = this.#deployment.world.nowMs - SESSION_TIMEOUT_MS;
    if (holders.length > 1) this.#oracle.breach("holders", `the lock is held on ${holders}`, Math.max(0, leasedAtMs));
  }
}
