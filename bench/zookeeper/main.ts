import { launch } from "../harness/launch.ts";

await launch("zookeeper/groups.ts");
