import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import { type Activity, type Application, GAVE_UP, type Stage } from "../recipes/application.ts";

const PATH = "/rooms";
const KEYS = ["a", "b", "c", "d", "e"];

/** In some seeds a later release gives another number of partitions, so a key's partition changes. */
export function keyOwners(stage: Stage): Activity {
  const { random, cluster } = stage;
  const counts = [random.int(1, 4), random.pick([2, 3])];
  const releasedAtMs = random.pick([Infinity, random.int(500, 3000)]);
  const running = new Map(KEYS.map((key) => [key, new Set<{ grant: recipes.KeyGrant }>()]));
  const applications: Application[] = [];

  async function task(application: Application, key: string, grant: recipes.KeyGrant) {
    const [own, tasks] = [{ grant }, running.get(key)];
    demand(grant.held, "a key's task starts with its grant held", key);
    demand(![...tasks].some((other) => other.grant.held), "no two tasks for one key both hold their grants", key);
    tasks.add(own);
    if (stage.isRunning && random.chance(0.01)) application.hang();
    await application.pause(1, stage.isRunning ? 600 : 2);
    tasks.delete(own);
    stage.count("keyTasks");
  }

  async function use(application: Application, share: recipes.WorkShare) {
    const key = random.pick(KEYS);
    const call = (options) => share.withKey(key, (grant) => task(application, key, grant), options);
    await application.attempt(call, 0.2).catch((error) => {
      if (error.code !== "NOT_OWNER" && error.code !== "LOCK_LOST") throw error;
      stage.count(error.code);
    });
  }

  function join({ zk, name }: Application, partitions: number, signal?: AbortSignal) {
    const closeTimeoutMs = random.pick([0, 50, 5000]);
    return recipes.shareWork(zk, PATH, { partitions, value: name, closeTimeoutMs, signal });
  }

  async function deploy(application: Application) {
    const partitions = counts[Number(cluster.world.nowMs > releasedAtMs)];
    const joined = await application
      .attempt(({ signal }) => join(application, partitions, signal), 0.2)
      .catch((error) => {
        demand(counts[0] !== counts[1] && /no member is left/.test(error.message), "a member may join", error);
        stage.count("refusedMembers");
        return GAVE_UP;
      });
    if (joined === GAVE_UP) return;
    const share = stage.keep(joined, "TASK_TIMEOUT", ...(counts[0] === counts[1] ? [] : ["INVALID_OPTION"]));
    for (let left = random.int(3, 25); left > 0 && stage.isRunning; left--) {
      cluster.world.watch(use(application, share));
      await application.pause(5, 400);
    }
    await stage.close(share);
  }

  return {
    drive(application) {
      applications.push(application);
      return application.repeat(() => deploy(application));
    },
    async verify(application) {
      const schemes = () => stage.tree.children(`${PATH}/scheme`) ?? [];
      const pins = () => schemes().flatMap((scheme) => stage.tree.children(`${PATH}/scheme/${scheme}`));
      await application.converge("members that have closed leave the number free", () => [pins(), []]);
      const shares = await Promise.all(applications.map(async (each) => stage.keep(await join(each, 5))));
      await application.converge("all partitions are shared evenly", () => {
        const sizes = shares.map(({ partitions }) => partitions.length);
        return [
          [sizes.reduce((a, b) => a + b), Math.max(...sizes) - Math.min(...sizes) <= 1],
          [5, true],
        ];
      });
      await application.pause(1000, 1000);
      for (const key of KEYS) {
        const owners = await Promise.all(shares.map((share) => share.ownerOf(key)));
        const at = owners.findIndex(({ isLocal }) => isLocal);
        demand(
          owners.every(({ value }) => value === applications[at]?.name),
          "all agree on a key's owner",
          owners,
        );
        await shares[at].withKey(key, (grant) => task(applications[at], key, grant));
      }
    },
  };
}
