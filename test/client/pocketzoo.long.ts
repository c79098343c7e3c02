import { historyStories } from "./changes.ts";
import { clientSuite } from "./suite.ts";
import { pocketzooTcpTarget } from "./targets.ts";

clientSuite("over TCP", pocketzooTcpTarget, historyStories);
