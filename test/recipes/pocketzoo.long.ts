import { pocketzooTcpTarget } from "../client/targets.ts";
import { cacheHistoryStories } from "./caches.ts";
import { recipeSuite } from "./suite.ts";

recipeSuite("over TCP", pocketzooTcpTarget, cacheHistoryStories);
