import { tcpTarget } from "../client/target.ts";
import { startZooKeeper } from "../support/zookeeper.ts";
import { recipeSuite } from "./suite.ts";

recipeSuite("on an Apache ZooKeeper ensemble", async () => tcpTarget(await startZooKeeper({ size: 3 })));
