import { type Client, ignore, type OperationResult } from "@pocketzoo/client";
import { type Grant, withLock } from "@pocketzoo/recipes";
import { demand } from "../history/check.ts";
import type { Activity, Application, Stage } from "./recipe-application.ts";
import { Holders } from "./recipe-holders.ts";
import { unlessLost } from "./recipe-locks.ts";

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
  const caches = new Map<Client, Cache>();
  const [read, cached, fenced, delegated]: Access[][] = [[], [], [], []];

  async function work({ zk }: Application, grant: Grant) {
    const { token } = grant;
    const cache = caches.get(zk);
    holders.admit(grant, token);
    if (cache.version !== undefined) cached.push({ token, version: cache.version });
    if (random.chance(0.5)) read.push({ token, version: await cache.read() });

    const note = ([result]: OperationResult[]) => fenced.push({ token, version: result.stat.version });
    const commit = () => grant.commit([{ type: "set", path: REGISTER, data: "" }]).then(note);
    const way = random.pick(["awaited", "unawaited", "delegated", "none"]);
    if (way === "awaited") await commit();
    if (way === "unawaited") commit().catch(ignore);
    if (way === "delegated") {
      const { version } = await random.pick([...caches.keys()]).set(REGISTER, "");
      if (grant.held) delegated.push({ token, version });
    }
  }

  function demandSeen(promise: string, writes: Access[], reads: Access[]) {
    for (const write of writes) {
      const stale = reads.find(({ token, version }) => token > write.token && version < write.version);
      demand(!stale, promise, write, stale);
    }
  }

  return {
    async drive(application) {
      const { zk } = application;
      await application.ensure(REGISTER);
      caches.set(zk, new Cache(zk));
      const take = (options) => withLock(zk, holders.name, (grant) => work(application, grant), options);
      const contender = async () => {
        while (stage.isRunning) await application.attempt(take, 0.1).catch(unlessLost);
      };
      await Promise.all([contender(), contender()]);
    },
    async verify() {
      demandSeen("a holder reads what earlier holders wrote, or had others write", [...fenced, ...delegated], read);
      demandSeen("a holder's watches fire for earlier holders' writes before it is granted", fenced, cached);
      // Uses up the caches' watches.
      for (const zk of caches.keys()) await zk.set(REGISTER, "");
    },
  };
}
