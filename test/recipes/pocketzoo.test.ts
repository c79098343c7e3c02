import { inProcessTarget } from "../client/targets.ts";
import { cacheHistoryStories } from "./caches.ts";
import { recipeSuite } from "./suite.ts";

recipeSuite("in-process", inProcessTarget, cacheHistoryStories);
