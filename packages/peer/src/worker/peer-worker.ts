/** A peer's worker thread: runs `PeerLogic` on replication's runtime, and listens for clients. */

import { randomBytes } from "node:crypto";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { Identity } from "@pocketzoo/protocol";
import { ReplicaRuntime, toFailure } from "@pocketzoo/replication/internals";
import { PortMultiplexer, type Wire } from "@pocketzoo/transport";
import { monotonicMs } from "@pocketzoo/utilities";
import { AuditLog } from "../clients/audit-log.ts";
import { PeerLogic } from "../peer-logic.ts";
import { type Lease, SessionRenewer } from "../sessions/renewer.ts";
import { answer } from "./answer.ts";
import { AttachServer } from "./attach/attach-server.ts";
import { relay } from "./attach/relay.ts";
import { peerCalls } from "./calls.ts";
import { advertised, ClientListener } from "./client-listener.ts";
import { hostDescriber } from "./host-facts.ts";
import type { Call, LocalSession, PeerBoot, RelayBoot, ToHost } from "./messages.ts";
import { SharedLease } from "./shared-lease.ts";

const host = parentPort as MessagePort;

function post(message: ToHost): void {
  host.postMessage(message);
}

/** In a worker, `process` stands for this thread alone. */
function fail(error: unknown): void {
  post({ type: "failed", failure: toFailure(error) });
  process.exit(1);
}

async function run(boot: PeerBoot): Promise<void> {
  const { storage, hostId, endedHosts } = boot;
  const attachServer = new AttachServer();
  const announce = (message: ToHost): void => {
    post(message);
    attachServer.announce(message);
  };
  const runtime = new ReplicaRuntime(boot, {
    stateBytesMax: boot.settings.treeBytesMax,
    report: (report) => (report.type === "state" ? announce(report) : post(report)),
    fail,
  });
  const { disk, environment, network } = runtime;
  const listener = new ClientListener();
  await network.open(boot.links);
  const ports = await listener.open(boot.clientPorts, boot.settings.clients, environment.log);
  const { tree, discovery } = boot.settings;
  const settings = runtime.fit({
    ...boot.settings,
    tree: { ...tree, hashSeed: randomBytes(4).readInt32BE() },
    discovery: discovery && { ...discovery, clients: advertised(boot.clientPorts, ports) },
  });

  const { logic, recovery } = PeerLogic.open(disk, settings, environment, {
    endedHosts,
    audit: boot.isAuditing ? new AuditLog(environment.wallMs, (batch) => post({ type: "audit", ...batch })) : undefined,
    describe: hostDescriber(ports, storage),
  });
  listener.accept = (wire, arrival) => logic.acceptClient(wire, arrival);
  for (const sibling of boot.siblings) network.addSibling(sibling);
  // An attached session outlives this thread, so it gets no `hostId`.
  const acceptSession = (wire: Wire, lease: Lease, identities: readonly Identity[], hostId?: string): void => {
    const renewer = new SessionRenewer(lease, settings.maxStallMs, monotonicMs());
    listener.accept(wire, { identities, renewer, hostId });
  };
  new PortMultiplexer<LocalSession>(boot.sessions, {
    accept: (wire, { lease, identities }) => acceptSession(wire, new SharedLease(lease), identities, hostId),
  });
  const calls = peerCalls(runtime.callsOf(logic), logic, listener, {
    renewed: (renewal) => announce({ type: "renewed", renewal }),
    passOn: () => attachServer.passOn(),
  });
  if (boot.attachPoint)
    await attachServer.open(boot.attachPoint, { calls, acceptSession, ports, state: () => logic.replicator.state });
  post({ type: "started", ...ports });
  runtime.start(logic, recovery.layout);
  host.on("message", (call: Call) => answer(calls, call, post));
}

const boot: PeerBoot | RelayBoot = workerData;
process.on("uncaughtException", fail);
("relayTo" in boot ? relay(boot, host) : run(boot)).catch(fail);
