import { enterBarrier } from "@pocketzoo/recipes";
import { onAbort } from "@pocketzoo/utilities";
import { demand } from "../../../history/check.ts";
import { untilAnswered } from "../../../history/workload.ts";
import { altered } from "../../../support/altered.ts";
import { type Activity, type Application, GAVE_UP, type Stage } from "./application.ts";

const PATH = "/barrier";

/** More members than a round has room for, so rounds overlap. */
export function doubleBarrier(stage: Stage): Activity {
  const size = stage.random.int(1, 4);
  const over = new AbortController();
  const lanes: Promise<unknown>[] = [];
  /** The paths that each attempt to start a round named, by its label. */
  const starts = new Map<string, string[][]>();

  async function takePart(application: Application) {
    const { zk } = application;
    let ownPath: string;
    const observed = altered(zk, {
      async get(path, options) {
        // A member reads its own node first.
        ownPath ??= path;
        return zk.get(path, options);
      },
      createWithStat(...details) {
        ownPath = undefined;
        return zk.createWithStat(...details);
      },
      multi(operations, options) {
        const label = operations[0]?.data;
        if (label) starts.set(label, [...(starts.get(label) ?? []), operations.map(({ path }) => path)]);
        return zk.multi(operations, options);
      },
    });
    const round = await application.attempt(({ signal }) => {
      const either = new AbortController();
      for (const each of [signal, over.signal]) onAbort(each, () => either.abort(GAVE_UP));
      return enterBarrier(observed, PATH, { size, signal: either.signal });
    }, 0.3);
    if (round === GAVE_UP) return;
    const named = [...starts.values()].flat().filter((paths) => paths.includes(ownPath));
    demand(named.length > 0 && named.every(({ length }) => length === size), "a round starts full", ownPath, named);
    stage.count("rounds");
    const label = await read(application, ownPath);
    await application.pause(1, 400);
    await round.leave();
    if (label === undefined) return;
    for (const path of starts.get(label).flat()) {
      const isGone = path === ownPath || (await read(application, path)) !== label;
      demand(isGone, "nobody leaves before the rest of its round", ownPath, path);
    }
  }

  function read({ zk }: Application, path: string) {
    return untilAnswered(zk, () => zk.get(path)).then(
      ({ data }) => `${data}`,
      (error) => demand(error.code === "NO_NODE", "a read succeeds", error),
    );
  }

  const waitingCount = () =>
    (stage.tree.children(PATH) ?? []).filter((name) => stage.tree.stat(`${PATH}/${name}`).version === 0).length;

  return {
    async drive(application) {
      for (let count = stage.random.int(1, 3); count > 0; count--) {
        const lane = application.repeat(() => takePart(application));
        stage.cluster.world.watch(lane);
        lanes.push(lane);
      }
      await application.repeat(async () => {});
    },
    async verify(application) {
      await application.converge("a round starts once enough wait", () => [waitingCount() < size, true]);
      over.abort();
      await Promise.all(lanes);
    },
  };
}
