import { clientSuite } from "./suite.ts";
import { inProcessTarget, pocketzooTcpTarget } from "./targets.ts";

clientSuite("in-process", inProcessTarget);
clientSuite("over TCP", pocketzooTcpTarget);
