import type { Replica } from "@pocketzoo/replication";
import { healthOf } from "./health.ts";
import { replicaScrape } from "./prometheus.ts";
import { textReply } from "./reply.ts";
import { StatusReader } from "./status-reader.ts";
import type { View } from "./view.ts";

/** A replica has no tree to browse, so its page is its health and its members, as text. */
export function replicaView(replica: Replica): View {
  const reader = new StatusReader(replica);
  return {
    ping: reader.metrics,
    status: reader.status,
    scrape: async () => replicaScrape(...(await Promise.all([reader.status(), reader.metrics()]))),
    async page() {
      const status = await reader.status();
      const { level, summary } = healthOf(status);
      const members = status.members.map(
        ({ id, role, state, problem }) => `${role} ${id}: ${state}${problem ? `; ${problem}` : ""}`,
      );
      return textReply(200, [`${level}: ${summary}`, ...members].join("\n"));
    },
  };
}
