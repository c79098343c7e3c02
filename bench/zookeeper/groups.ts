import { run } from "../harness/run.ts";
import { ZOOKEEPER } from "../harness/servers.ts";
import { embedded } from "./embedded.ts";
import { lifecycle } from "./lifecycle.ts";
import { mutex } from "./mutex.ts";
import { wide } from "./wide.ts";
import { wire } from "./wire.ts";

await run("npm run bench:zookeeper", { wire, lifecycle, embedded, mutex, wide }, ZOOKEEPER.checkInstalled);
