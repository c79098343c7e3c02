/** One seed's run of an ensemble that runs itself: deployments and faults under load, and then its repair. */
import { demand } from "../../history/check.ts";
import { CounterLoad } from "../loads/counter.ts";
import { drawShape, LIVENESS_MS, reportingSeed, storedMemberships } from "../scenario.ts";
import { World } from "../world.ts";
import { Fleet } from "./fleet.ts";
import { Operator } from "./operator.ts";

const OPERATIONS_MS = 2500;

export function simulateDiscovery(seed: number) {
  const world = new World(seed);
  const { random } = world;
  const isCalm = random.chance(0.25);
  const voters = random.pick([1, 2, 3, 3, 3, 3, 3, 3, 3, 5]);
  const fleet = new Fleet(world, {
    settings: drawShape(random).settings,
    voters,
    replaceAfterMs: random.int(200, 500),
    foundingHoldMs: 400,
    lagMsMax: random.pick([0, 150]),
    zones: random.pick([0, 0, 2, 3]),
    unaddressedShare: random.pick([0, 0.5]),
  });
  return reportingSeed(seed, fleet, async () => {
    const { machines, checker } = fleet;
    const [operator, load] = [new Operator(fleet, isCalm), new CounterLoad(fleet)];
    for (let left = voters + random.pick([0, 0, 1, 2]); left > 0; left--) {
      const machine = fleet.add();
      world.after(random.scale(0.1, 400), () => machines.includes(machine) && machine.start());
    }
    if (isCalm || random.chance(0.5))
      demand(await world.run(LIVENESS_MS, () => fleet.isRepaired()), "blank replicas found an ensemble");
    load.start(random.scale(100, 500));
    operator.start(random.scale(300, 1500));
    await world.run(OPERATIONS_MS);
    operator.heal();
    load.isRunning = false;
    demand(await world.run(LIVENESS_MS, () => operator.isIdle), "every hand-over ends");
    fleet.start(Math.max(0, voters - machines.length));

    const isRepaired = await world.run(LIVENESS_MS, () => load.isAnswered && fleet.isRepaired());
    // A change that was under way may have seated a disk that was then destroyed.
    const isQuorumLost = !isRepaired && !isCalm && storedMemberships(fleet, true).some((each) => !fleet.canSpare(each));
    if (isQuorumLost) return { quorumLost: 1 };
    demand(isRepaired, "the ensemble repairs itself, and every call is answered");
    for (const machine of machines) checker.checkState(machine, true);
    return { ...operator.counts, ...load.verify(machines[0].logic) };
  });
}
