/** Three peers of `joinEnsemble` with TLS links, through a session on a peer's host and through an attached one. */
import { randomUUID } from "node:crypto";
import { joinEnsemble, type Peer } from "@pocketzoo/peer";
import { reserveAddresses } from "../test/support/ports.ts";
import { atBothSizes } from "./harness/both-sizes.ts";
import type { Benchmark, Group } from "./harness/run.ts";
import { shared } from "./harness/scope.ts";
import { openSite, type Workload } from "./harness/workload.ts";
import { RECIPES } from "./recipes.ts";
import { REQUESTS } from "./zookeeper/requests.ts";

const { "tcp-client": setAndGet, "paged-list": list, "change-feed": changes } = REQUESTS;
const WORKLOADS = { "set-and-get": setAndGet, list, changes, ...RECIPES } as Record<string, Workload>;

/** A second caller on a follower's directory attaches through its socket, as one in another process does. */
const startPeers = shared(async (scope): Promise<Record<"host" | "attached", Peer>> => {
  const [discover, secret] = [Object.values(await reserveAddresses(3)), randomUUID()];
  const options = discover.map((address) => ({ dataDir: scope.directory(), discover, address, secret }));
  const peers = await Promise.all(options.map((each) => scope.own(joinEnsemble(each))));
  await Promise.all(peers.map((peer) => peer.ready()));
  const follower = peers.findIndex(({ role }) => role === "following");
  return { host: peers[follower] as Peer, attached: await scope.own(joinEnsemble(options[follower])) };
});

function through(side: "host" | "attached"): [string, Benchmark][] {
  return Object.entries(WORKLOADS).map(([name, workload]) => [
    `${side}-${name}`,
    () =>
      atBothSizes(`${side} ${name}`, workload, async (scope, size) => [
        await workload.prepare(await openSite(scope, (await startPeers())[side]), size),
      ]),
  ]);
}

export const joined: Group = { benchmarks: Object.fromEntries([...through("host"), ...through("attached")]) };
