/** Many different jobs, each at its usual size and at ten times that. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { newAuthority } from "../../test/interop/support/certificates.ts";
import { atBothSizes } from "../harness/both-sizes.ts";
import type { Cluster, Shape } from "../harness/cluster.ts";
import { startWarm, warmPair } from "../harness/load.ts";
import type { Row } from "../harness/rows.ts";
import type { Benchmark, Group } from "../harness/run.ts";
import type { Scope } from "../harness/scope.ts";
import { POCKETZOO, ZOOKEEPER } from "../harness/servers.ts";
import { mapValues, openSite, type Workload } from "../harness/workload.ts";
import { RECIPES } from "../recipes.ts";
import { DATA_TOOLS, TREE_NODES } from "./data-tools.ts";
import { listing, REQUESTS, SET_AND_GET } from "./requests.ts";

/** The first session is on the same kind of member on both sides, since the leader would save it a hop. */
function compare(name: string, workload: Workload, clusters: readonly Cluster[], shape?: Shape): Promise<Row[]> {
  return atBothSizes(name, workload, async (scope, size) => {
    const jobs = [];
    for (const cluster of clusters) {
      const home = await cluster.find(shape?.observers ? "observer" : "follower");
      jobs.push(await workload.prepare(await openSite(scope, cluster, home), size));
    }
    return jobs;
  });
}

function onThreeServers(workload: Workload, name: string): Benchmark {
  return async () => compare(name, workload, await warmPair());
}

function onShape(shapeFor: (scope: Scope) => Shape, name: string): Benchmark {
  return async (scope) => {
    const shape = shapeFor(scope);
    const clusters = [await startWarm(scope, POCKETZOO, shape, 0.5), await startWarm(scope, ZOOKEEPER, shape, 0.5)];
    return compare(name, SET_AND_GET, clusters, shape);
  };
}

function tlsLinks(scope: Scope): Shape {
  const authority = newAuthority("Benchmark");
  const { key, cert } = authority.issue(["CN", "server"]);
  const directory = scope.directory();
  const config: Record<string, string> = { sslQuorum: "true" };
  for (const [store, pem] of Object.entries({ keyStore: key + cert, trustStore: authority.ca })) {
    const file = join(directory, `${store}.pem`);
    writeFileSync(file, pem);
    config[`ssl.quorum.${store}.location`] = file;
  }
  return { config };
}

const SHAPES: Record<string, (scope: Scope) => Shape> = {
  "5-voters": () => ({ voters: 5 }),
  "7-voters": () => ({ voters: 7 }),
  "2-observers": () => ({ observers: 2 }),
  "tls-links": tlsLinks,
};

export const wide: Group = {
  benchmarks: {
    ...mapValues({ ...REQUESTS, ...RECIPES }, onThreeServers),
    ...mapValues(SHAPES, onShape),
    ...mapValues(
      DATA_TOOLS,
      (prepare, name) => () =>
        atBothSizes(name, { usualSize: TREE_NODES, counts: "nodes" }, async (scope, size) => [
          await prepare(scope, size),
        ]),
    ),
    // Last, because its nodes would weigh on every later row.
    ...mapValues({ "many-children": listing(100_000, 1) }, onThreeServers),
  },
};
