/**
 * Feeds that are read slowly, dropped, and resumed by other clients on other peers.
 *
 * Every write is a multi that changes a node and then names that change in the root's data. So the root's versions
 * show a transaction that is missing or doubled, and its data shows one that is split.
 */
import {
  type ChangeBatch,
  type Client,
  NoChildrenForEphemeralsError,
  NodeExistsError,
  NoNodeError,
  NotEmptyError,
  parentPath,
  QuotaExceededError,
  sleep,
} from "@pocketzoo/client";
import { demand } from "../../history/check.ts";
import { isLost, untilAnswered } from "../../history/workload.ts";
import type { Cluster } from "../cluster.ts";
import type { Load } from "../scenario.ts";

const ROOT = "/fed";
const PATHS = ["a", "b", "c", "d", "a/x", "a/y", "b/x"].map((name) => `${ROOT}/${name}`);
const REFUSALS = [NodeExistsError, NoNodeError, NotEmptyError, NoChildrenForEphemeralsError, QuotaExceededError];

const print = (path: string, data, stat) => `${path} ${data} ${stat.version} ${stat.czxid} ${stat.mzxid}`;

/** What a reader knows of the subtree, from batches alone. */
class Copy {
  nodes = new Map();
  cursor: bigint | undefined;

  clone() {
    return Object.assign(new Copy(), { nodes: new Map(this.nodes), cursor: this.cursor });
  }

  apply({ reset, changes, cursor }: ChangeBatch) {
    if (reset) this.nodes.clear();
    const isListing = reset || this.cursor === undefined;
    demand(isListing || (cursor !== undefined && cursor >= this.cursor), "a cursor never goes back");
    for (const [at, change] of changes.entries()) {
      const { type, path, stat } = change;
      const known = this.nodes.get(path);
      demand((type === "created") === (known === undefined), "only what is absent is created", change);
      demand(path === ROOT || this.nodes.has(parentPath(path)), "a parent comes first and goes last", change);
      demand(type !== "updated" || stat.version === known.stat.version + 1, "no update is missing or doubled", change);
      const mayHaveExpired = type === "deleted" && known.stat.ephemeralOwner !== 0n;
      if (!isListing && !mayHaveExpired) demandWhole(changes, at);
      if (type === "deleted") this.nodes.delete(path);
      else this.nodes.set(path, change);
    }
    this.cursor = cursor;
  }
}

function demandWhole(changes: ChangeBatch["changes"], at: number) {
  if (changes[at].path === ROOT && changes[at].type === "created") return;
  const [change, note] = changes[at].path === ROOT ? [changes[at - 1], changes[at]] : changes.slice(at);
  const isWhole = change && note?.path === ROOT && String(note.data) === `${change.type} ${change.path}`;
  demand(isWhole, "a multi is never split", change, note);
}

export function feeds(cluster: Cluster): Load {
  const { random } = cluster.world;
  const stopped = new AbortController();
  const { signal } = stopped;
  const saved: Copy[] = [];
  const counts = { feedChanges: 0, feedResumes: 0, feedResets: 0, feedPages: 0 };

  async function write(client: Client) {
    const path = random.pick(PATHS);
    const [type, operation] = random.pick([
      ["created", { type: "create", path, ephemeral: random.chance(0.2) }],
      ["created", { type: "create", path }],
      ["updated", { type: "set", path, data: `${random.int(0, 999)}` }],
      ["deleted", { type: "delete", path }],
    ]);
    await client.multi([operation, { type: "set", path: ROOT, data: `${type} ${path}` }]).catch(allowRefusal);
  }

  async function keepWriting(client: Client) {
    for (let hasRoot = false; !signal.aborted; await sleep(client.runtime, random.scale(50, 600))) {
      if (!hasRoot) hasRoot = Boolean(await client.create(ROOT).catch((error) => error instanceof NodeExistsError));
      await Promise.all([write(client), write(client)]);
    }
  }

  /** Reads until `isDone`, going on from a copy that any client may have saved. */
  async function follow(client: Client, copy: Copy, until: AbortSignal | undefined, isDone: () => boolean) {
    let isResuming = copy.cursor !== undefined;
    for await (const batch of await client.changes(ROOT, { from: copy.cursor, signal: until })) {
      counts.feedResets += Number(batch.reset && copy.cursor !== undefined);
      counts.feedResumes += Number(isResuming && !batch.reset);
      counts.feedPages += Number(batch.cursor === undefined);
      counts.feedChanges += batch.changes.length;
      isResuming = false;
      copy.apply(batch);
      if (copy.cursor !== undefined && isDone()) break;
      if (random.chance(0.3)) await sleep(client.runtime, random.scale(5, 400));
    }
    return copy;
  }

  async function keepReading(client: Client) {
    while (!signal.aborted) {
      const copy = saved.length > 0 && random.chance(0.8) ? random.pick(saved.slice(-3)).clone() : new Copy();
      await follow(client, copy, signal, () => random.chance(0.2)).catch((error) => {
        if (error !== signal.reason) throw error;
      });
      if (copy.cursor !== undefined) saved.push(copy);
    }
  }

  return {
    drive: async (client) => void (await Promise.all([keepWriting(client), keepReading(client)])),
    stop: () => stopped.abort(),
    async verify(clients) {
      for (const copy of [new Copy(), ...saved.slice(-2)]) {
        const client = random.pick(clients);
        await untilAnswered(client, () => client.sync());
        const { tree } = cluster.machines[0].logic;
        const stored = [...tree.nodes()].filter(({ path }) => path.startsWith(ROOT));
        const { committed } = cluster.checker;
        await follow(client, copy, undefined, () => BigInt.asUintN(64, copy.cursor) >= committed);
        const [replayed, expected] = [[...copy.nodes.values()], stored].map((nodes) =>
          nodes.map(({ path, data, stat }) => print(path, data ?? "", stat)).sort(),
        );
        demand(String(replayed) === String(expected), "a feed replays to exactly the tree", replayed, expected);
      }
      return counts;
    },
  };
}

function allowRefusal(error: unknown) {
  if (!isLost(error) && !REFUSALS.some((type) => error instanceof type)) throw error;
}
