import { historyStories } from "./changes.ts";
import { clientSuite } from "./suite.ts";
import { inProcessTarget } from "./targets.ts";

clientSuite("in-process", inProcessTarget, historyStories);
