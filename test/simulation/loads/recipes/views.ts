/** The recipes that keep a copy of part of the tree. */
import { NodeExistsError, NoNodeError, NotEmptyError, parentPath } from "@pocketzoo/client";
import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import { isLost } from "../../../history/workload.ts";
import type { Activity, Stage } from "./application.ts";

const PATHS = ["/data", "/data/a", "/data/a/x", "/data/a/y", "/data/b", "/data/b/x"];

/** The three overlap, so that one client has several kinds of watch on one path. */
const CACHES = [
  { open: recipes.cacheTree, root: "/data", covers: () => true },
  { open: recipes.cacheChildren, root: "/data/a", covers: (path) => parentPath(path) === "/data/a" },
  { open: recipes.cacheNode, root: "/data/a", covers: (path) => path === "/data/a" },
];

/** What a listener would believe, from the events alone. */
function replay(mirror, initial, keyOf) {
  const known = new Map([...initial].map((item) => [keyOf(item), item]));
  mirror.on("added", (item) => {
    demand(!known.has(keyOf(item)), "only what is absent is added", item);
    known.set(keyOf(item), item);
  });
  mirror.on("updated", (item, previous) => {
    demand(known.get(keyOf(item)) === previous, "an update follows on from the last event", item);
    known.set(keyOf(item), item);
  });
  mirror.on("removed", (item) => demand(known.delete(keyOf(item)), "only what is present is removed", item));
  return known;
}

export function caches(stage: Stage): Activity {
  const { random } = stage;
  const views = [];
  let serial = 0;

  function change({ zk }) {
    const [path, data] = [random.pick(PATHS), `${serial++}`];
    const changes = [() => zk.create(path, data, { parents: true }), () => zk.set(path, data), () => zk.delete(path)];
    return random
      .pick(changes)()
      .catch((error) => {
        const isRefusal = [NodeExistsError, NoNodeError, NotEmptyError].some((type) => error instanceof type);
        if (!isRefusal && !isLost(error)) throw error;
      });
  }

  async function view(application, { open, root, covers }) {
    const cache = stage.keep(await application.insist((options) => open(application.zk, root, options)));
    cache.on("changed", () => stage.count("cacheChanges"));
    return { cache, covers, known: replay(cache, cache.nodes.values(), ({ path }) => path) };
  }

  return {
    async drive(application) {
      const own = await Promise.all(CACHES.map((kind) => view(application, kind)));
      await application.repeat(async () => {
        application.temptFate();
        await Promise.all([change(application), change(application)]);
        if (random.chance(0.9)) return;
        const at = random.int(0, own.length - 1);
        await stage.close(own[at].cache);
        own[at] = await view(application, CACHES[at]);
      });
      views.push(...own);
    },
    async verify(application) {
      const print = (nodes) => [...nodes.values()].map(({ path, data }) => `${path}=${data}`).sort();
      for (const { cache, covers, known } of views) {
        await application.converge("a cache and its events converge", () => {
          const { tree } = stage;
          const paths = PATHS.filter((path) => covers(path) && tree.stat(path));
          const stored = print(paths.map((path) => ({ path, data: tree.data(path) ?? "" })));
          return [
            [print(cache.nodes), print(known)],
            [stored, stored],
          ];
        });
      }
    },
  };
}

export function discovery(stage: Stage): Activity {
  const views = [];
  const registered = new Map<string, number>();
  let serial = 0;
  return {
    async drive(application) {
      const { zk, name } = application;
      const directory = stage.keep(await application.insist((options) => recipes.discover(zk, "/services", options)));
      views.push({ directory, known: replay(directory, directory.instances, ({ id }) => id) });
      const id = stage.random.chance(0.5) ? name : undefined;
      let registration: recipes.Registration<number> | undefined;
      await application.repeat(async () => {
        const value = serial++;
        if (registration === undefined) {
          const register = ({ signal }) => recipes.register(zk, "/services", value, { signal, id });
          registration = stage.keep(await application.insist(register));
          registered.set(registration.id, value);
          stage.count("registrations");
        } else if (stage.random.chance(0.8)) {
          registered.set(registration.id, value);
          await application.attempt((options) => registration.update(value, options));
        } else {
          registered.delete(registration.id);
          application.temptFate();
          await stage.close(registration);
          registration = undefined;
        }
      });
    },
    async verify(application) {
      const print = (instances) => [...instances].map(({ id, value }) => `${id}=${value}`).sort();
      const expected = print([...registered].map(([id, value]) => ({ id, value })));
      for (const { directory, known } of views) {
        await application.converge("a directory lists the open registrations, with their last values", () => [
          [print(directory.instances), print(known.values())],
          [expected, expected],
        ]);
      }
    },
  };
}
