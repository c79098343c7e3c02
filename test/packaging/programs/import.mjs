import * as pocketzoo from "pocketzoo";
import { runJob } from "./job.mjs";

runJob(pocketzoo);
