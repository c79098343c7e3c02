import { test } from "node:test";
import * as pocketzoo from "pocketzoo";
import { runJob } from "./job.mjs";

test("the job", () => runJob(pocketzoo));
