import { type Client, ignore, type OperationResult } from "@pocketzoo/client";
import { type Grant, withLock } from "@pocketzoo/recipes";
import { demand } from "../history/check.ts";
import { type Activity, Application, type Stage } from "./recipe-application.ts";
import { Holders } from "./recipe-holders.ts";
import { unlessLost } from "./recipe-locks.ts";
import { SESSION_TIMEOUT_MS_MAX } from "./scenario.ts";

const REGISTER = "/guarded";

interface Access {
  token: bigint;
  version: number;
}

/** What a client knows of the register without asking, until its watch fires or its connection breaks. */
class Cache {
  version: number | undefined;
  readonly #zk: Client;

  constructor(zk: Client) {
    this.#zk = zk;
    zk.on("suspended", this.#forget);
  }

  async read() {
    this.version = (await this.#zk.get(REGISTER, { watch: this.#forget })).stat.version;
    return this.version;
  }

  readonly #forget = () => {
    this.version = undefined;
  };
}

/** A line that stays long and moves fast, so that most holders are told before the last one's release has committed. */
export function handOvers(stage: Stage): Activity {
  const { random } = stage;
  const holders = new Holders(stage, "/locks/hand-overs");
  const helpers: Client[] = [];
  const writes: Access[] = [];
  const sightings: Access[] = [];
  let lastHolder: string | undefined;

  async function work(zk: Client, cache: Cache | undefined, grant: Grant) {
    const { token } = grant;
    holders.admit(grant, token);
    const previous = lastHolder;
    lastHolder = grant.path;
    const read = async () => cache?.version ?? cache?.read() ?? (await zk.get(REGISTER)).stat.version;
    if (random.chance(0.5)) sightings.push({ token, version: await read() });
    if (random.chance(0.25)) {
      const left = previous && (await zk.exists(previous));
      demand(!left || !grant.held, "a holder never sees the node of an earlier one", previous, grant.path);
    }

    const note = ([result]: OperationResult[]) => writes.push({ token, version: result.stat.version });
    const commit = () => grant.commit([{ type: "set", path: REGISTER, data: "" }]).then(note);
    const way = random.pick(["awaited", "unawaited", "delegated", "none"]);
    if (way === "awaited") await commit();
    if (way === "unawaited") commit().catch(ignore);
    if (way === "delegated") {
      const { version } = await random.pick(helpers).set(REGISTER, "");
      if (grant.held) writes.push({ token, version });
    }
  }

  /** Only a client that does nothing else is told early, so each contender has its own. */
  async function contend() {
    const { cluster } = stage;
    const isEmbedded = random.chance(0.3);
    const machines = isEmbedded ? [random.pick(cluster.machines)] : cluster.machines;
    const zk = await cluster.connect(machines, { isEmbedded, sessionTimeoutMs: SESSION_TIMEOUT_MS_MAX + 1 });
    const application = new Application(stage, zk);
    const cache = random.chance(0.25) ? new Cache(zk) : undefined;
    const take = (options) => withLock(zk, holders.name, (grant) => work(zk, cache, grant), options);
    while (stage.isRunning) await application.attempt(take, 0.1).catch(unlessLost);
  }

  return {
    async drive(application) {
      await application.ensure(REGISTER);
      helpers.push(application.zk);
      await Promise.all([contend(), contend()]);
    },
    async verify({ zk }) {
      for (const write of writes) {
        const stale = sightings.find(({ token, version }) => token > write.token && version < write.version);
        demand(!stale, "a holder's reads and watches show what earlier holders wrote, or had written", write, stale);
      }
      // Uses up the caches' watches.
      await zk.set(REGISTER, "");
    },
  };
}
