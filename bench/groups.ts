import { changes } from "./changes.ts";
import { commit } from "./commit.ts";
import { contention } from "./contention.ts";
import { distance } from "./distance.ts";
import { failover } from "./failover.ts";
import { guest } from "./guest.ts";
import { run } from "./harness/run.ts";
import { joined } from "./joined.ts";
import { locks } from "./locks.ts";
import { mutex } from "./mutex.ts";
import { overview } from "./overview.ts";
import { queue } from "./queue.ts";
import { recipes } from "./recipes.ts";
import { submit } from "./submit.ts";

await run("npm run bench", {
  commit,
  submit,
  recipes,
  changes,
  locks,
  queue,
  mutex,
  contention,
  joined,
  distance,
  failover,
  guest,
  overview,
});
