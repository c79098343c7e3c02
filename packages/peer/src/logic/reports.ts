import type { Report } from "@pocketzoo/zab";
import type { Environment } from "./environment.ts";
import type { Counters } from "./metrics.ts";

/** Counts and logs what ZAB reports. */
export function noteReport(report: Report, counters: Counters, environment: Environment): void {
  switch (report.kind) {
    case "resigned":
      environment.log("info", `Looking for a leader, because ${report.reason}`);
      break;
    case "synced":
      counters.syncs[report.method]++;
      environment.log("info", `Syncing peer ${report.peer} by ${report.method}`, { peer: report.peer });
      break;
    case "reseated":
      counters.reseatings++;
      environment.log("info", `Peer ${report.peer} has caught up, and takes its seat`, { peer: report.peer });
      break;
    case "foreign":
      environment.log("warn", `Turned away peer ${report.peer}: it belongs to another ensemble`, { peer: report.peer });
      break;
    case "rollover":
      counters.rollovers++;
      break;
  }
}
