import { readdirSync, readFileSync, statSync } from "node:fs";
import { arch, hostname, release, type } from "node:os";
import { join } from "node:path";
import type { RuntimeBoot } from "@pocketzoo/replication/internals";
import { monotonicMs } from "@pocketzoo/utilities";
import type { HostFacts, HostTopic } from "../admin/peer-view.ts";
import type { Ports } from "./options.ts";

/** Gathers one topic at a time, so that a monitor's regular `mntr` never waits for the disk. */
export function hostDescriber(ports: Ports, storage: RuntimeBoot["storage"]): (topic: HostTopic) => HostFacts {
  const startedAtMs = monotonicMs();
  const describers: Record<HostTopic, () => HostFacts> = {
    ports: () => ({ clientPort: ports.clientPort ?? -1, secureClientPort: ports.secureClientPort ?? -1 }),
    directories: () => ("files" in storage ? {} : describeDirectories(storage)),
    system: () => ({
      "host.name": hostname(),
      "node.version": process.versions.node,
      "os.name": type(),
      "os.arch": arch(),
      "os.version": release(),
    }),
    process: () => ({ uptime: Math.floor(monotonicMs() - startedAtMs), ...describeDescriptors() }),
  };
  return (topic) => {
    try {
      return describers[topic]();
    } catch {
      // A monitor's question must not stop the peer, even when descriptors have run out.
      return {};
    }
  };
}

function describeDirectories({ dataDir, dataLogDir }: Record<"dataDir" | "dataLogDir", string>): HostFacts {
  return { dataDir, dataDirSize: bytesIn(dataDir), dataLogDir, dataLogSize: bytesIn(dataLogDir) };
}

/** The disk's worker may delete a file between the listing and its `stat`. */
function bytesIn(directory: string): number {
  return readdirSync(directory)
    .map((name) => statSync(join(directory, name), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats?.isFile() ? stats.size : 0), 0);
}

function describeDescriptors(): HostFacts {
  if (process.platform !== "linux") return {};
  return {
    open_file_descriptor_count: readdirSync("/proc/self/fd").length,
    max_file_descriptor_count: /^Max open files +(\d+)/m.exec(readFileSync("/proc/self/limits", "utf8"))?.[1] ?? -1,
  };
}
