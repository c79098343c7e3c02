import * as client from "@pocketzoo/client";
import * as peer from "@pocketzoo/peer";
import * as recipes from "@pocketzoo/recipes";
import { runJob } from "./job.mjs";

runJob({ ...client, ...peer, ...recipes });
