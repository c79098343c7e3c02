import * as recipes from "@pocketzoo/recipes";
import { demand } from "../../../history/check.ts";
import type { Activity, Application, Stage } from "../recipes/application.ts";

/** Two releases, whose options may differ, use one path. */
export function rateLimit(stage: Stage): Activity {
  const { random, cluster } = stage;
  const perMs = random.pick([300, 1000]);
  const draw = () => ({ rate: random.pick([2, 4, 12]), perMs, burst: random.pick([1, 1, 3]) });
  const first = draw();
  const releases = [first, random.pick([first, draw()])];
  const permits: { atMs: number; options: typeof first }[] = [];

  function admit(options: typeof first) {
    const { nowMs } = cluster.world;
    permits.push({ atMs: nowMs, options });
    const recent = permits.filter(({ atMs }) => atMs > nowMs - perMs);
    const ownCount = recent.filter((permit) => permit.options === options).length;
    demand(ownCount < options.rate + options.burst, "the rate is never passed", options, recent);
    const jointMax = Math.max(...releases.map(({ rate }) => rate)) + releases[0].burst + releases[1].burst - 2;
    demand(recent.length <= jointMax, "two releases together never pass the higher rate", releases, recent);
    stage.count("ratePermits");
    if (ownCount >= options.rate) stage.count("fullPeriods");
  }

  async function use(application: Application, options: typeof first) {
    const limiter = recipes.rateLimiter(application.zk, "/limit", options);
    const take = async (each) => {
      const hasPermit = random.chance(0.3) ? await limiter.tryTake(each) : await limiter.take(each).then(() => true);
      if (hasPermit) admit(options);
    };
    await application.attempt(take, 0.3);
  }

  return {
    async drive(application) {
      while (stage.isRunning) {
        const options = random.pick(releases);
        for (let left = random.int(1, 8); left > 0 && stage.isRunning; left--) {
          await Promise.all(Array.from({ length: random.int(1, 3) }, () => use(application, options)));
          await application.pause(1, 300);
        }
      }
    },
  };
}
