import { inProcessTarget, pocketzooTcpTarget } from "../client/targets.ts";
import { recipeSuite } from "./suite.ts";

recipeSuite("in-process", inProcessTarget);
recipeSuite("over TCP", pocketzooTcpTarget);
