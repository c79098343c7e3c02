import { Tree } from "@pocketzoo/core";
import { type ErrorCode, errorForCode, Opcode } from "@pocketzoo/protocol";
import { type Environment, Replicator } from "@pocketzoo/replication/internals";
import type { Disk, Recovery } from "@pocketzoo/storage";
import type { Wire } from "@pocketzoo/transport";
import type { Checkpoint, MemberChange } from "@pocketzoo/zab";
import { answerCommand } from "./admin/four-letter/commands.ts";
import { changeMembers } from "./admin/member-change.ts";
import type { HostFacts, HostTopic, PeerView } from "./admin/peer-view.ts";
import { cursorTagOf, historyBytesMaxOf } from "./changes/history-settings.ts";
import type { AuditLog } from "./clients/audit-log.ts";
import { Availability } from "./clients/availability.ts";
import type { Arrival } from "./clients/client-state.ts";
import type { ClientConnection } from "./clients/connection.ts";
import { Connections } from "./clients/connections.ts";
import { Scheduler } from "./clients/scheduler.ts";
import { TrafficCounters } from "./clients/traffic.ts";
import { type EndedHost, EndedHosts } from "./sessions/ended-hosts.ts";
import { RenewalShare } from "./sessions/renewer.ts";
import type { Settings } from "./settings.ts";
import { reconfigRefusalOf } from "./settings.ts";
import { InternalOpcode, requestFrame } from "./state/internal-opcodes.ts";
import { type OutcomeWaiter, TreeMachine } from "./state/tree-machine.ts";
import { contextOf, NO_SESSION } from "./state/tree-preparer.ts";

const CLOSE_SESSION = requestFrame(Opcode.closeSession);

/** What the thread that runs a peer can tell it. */
export interface Host {
  readonly endedHosts?: readonly EndedHost[];
  readonly audit?: AuditLog | undefined;
  describe?(topic: HostTopic): HostFacts;
}

/** A whole peer, without I/O: a replica of the tree, and the clients that it serves. */
export class PeerLogic implements PeerView {
  readonly replicator: Replicator<OutcomeWaiter>;
  readonly settings: Settings;
  readonly environment: Environment;
  readonly traffic: TrafficCounters = new TrafficCounters();
  readonly availability: Availability;
  readonly endedHosts: EndedHosts;
  readonly #machine: TreeMachine;
  readonly #host: Host;
  readonly #scheduler = new Scheduler(() => this.replicator.turns.request());
  readonly #connections: Connections;
  /** Where the tree stood at the last tick, until the first commit after that. */
  #appliedAtTick: Checkpoint | undefined;

  /** Reads what the disk holds. */
  static open(
    disk: Disk,
    settings: Settings,
    environment: Environment,
    host: Host = {},
  ): { logic: PeerLogic; recovery: Recovery } {
    const tree = new Tree({ ...settings.tree, historyBytesMax: historyBytesMaxOf(settings, environment) });
    const machine = new TreeMachine(tree, { settings, environment });
    const { replicator, recovery } = Replicator.open(disk, settings, environment, machine);
    return { logic: new PeerLogic(replicator, settings, machine, recovery, host), recovery };
  }

  private constructor(
    replicator: Replicator<OutcomeWaiter>,
    settings: Settings,
    machine: TreeMachine,
    recovery: Recovery,
    host: Host,
  ) {
    const { environment } = replicator;
    this.replicator = replicator;
    this.settings = settings;
    this.environment = environment;
    this.#machine = machine;
    this.#host = host;
    // A copy may lack the note that a session was kept.
    this.endedHosts = new EndedHosts(recovery.isCopy ? [] : (host.endedHosts ?? []));
    this.availability = new Availability(machine, settings.readOnlyMode);
    this.#connections = new Connections({
      settings,
      environment,
      machine,
      replicator,
      availability: this.availability,
      scheduler: this.#scheduler,
      traffic: this.traffic,
      audit: host.audit,
      answerCommand: (command) => answerCommand(command, this),
      connections: () => this.connections,
    });
    replicator.listener = {
      ticked: (elapsedMs) => this.#tick(elapsedMs),
      turnEnded: () => this.#endTurn(),
      servingChanged: (isServing) => this.#setServing(isServing),
      restored: (abandoned) => this.#restored(abandoned),
    };
    this.#watchSessions();
  }

  get tree(): Tree {
    return this.#machine.tree;
  }

  get connections(): ReadonlyMap<number, ClientConnection> {
    return this.#connections.byId;
  }

  describeHost(topic: HostTopic): HostFacts {
    return this.#host.describe?.(topic) ?? {};
  }

  auditTaken(bytes: number): void {
    this.#host.audit?.taken(bytes);
    this.replicator.turns.request();
  }

  acceptClient(wire: Wire, arrival: Arrival): void {
    this.#connections.accept(wire, arrival);
  }

  /** Ends a session as if it had timed out. `done` is not called if this peer installs a snapshot first. */
  expireSession(sessionId: number, done: (code: ErrorCode) => void): void {
    const request = requestFrame(InternalOpcode.expire, (body) => body.longFromNumber(sessionId));
    this.replicator.submitter.submit(NO_SESSION, { settle: (tree) => done(tree.applyNext()) }, request);
  }

  async reconfigure(change: MemberChange): Promise<boolean> {
    const refusal = reconfigRefusalOf(this.settings);
    if (refusal) throw errorForCode(refusal);
    return changeMembers(this.replicator, change, this.#host.audit);
  }

  close(): void {
    this.#connections.close();
    this.#host.audit?.abandon();
    this.replicator.close();
  }

  #tick(elapsedMs: number): void {
    this.#configureHistory();
    this.#appliedAtTick = this.replicator.applied;
    this.availability.tick(elapsedMs);
    const sessionIds = this.#connections.tick();
    if (sessionIds.length > 0) this.replicator.reportActivity(sessionIds);
  }

  #endTurn(): void {
    this.#host.audit?.flush();
    this.#scheduler.endTurn();
    if (!this.#appliedAtTick || this.#appliedAtTick === this.replicator.applied) return;
    this.#appliedAtTick = undefined;
    this.#connections.renew(RenewalShare.afterCommit);
  }

  #setServing(isServing: boolean): void {
    this.#configureHistory();
    this.availability.setServing(isServing);
    if (!isServing) return;
    this.#connections.close(({ state }) => state === "readOnly");
    this.endedHosts.closeSessions(this.tree, (caller, waiter) =>
      this.replicator.submitter.submit(contextOf(caller), waiter, CLOSE_SESSION),
    );
  }

  /** The outcomes of pending writes and the events missed are unknown, so every client reconnects. */
  #restored(abandoned: readonly OutcomeWaiter[]): void {
    this.#connections.close();
    this.#host.audit?.abandon();
    for (const waiter of abandoned) waiter.abandon?.();
    this.#watchSessions();
    this.#configureHistory();
  }

  #configureHistory(): void {
    const { feeds } = this.tree;
    feeds.history.bytesMax = historyBytesMaxOf(this.settings, this.environment);
    feeds.ensembleTag = cursorTagOf(this.replicator.zab.record.ensemble?.id);
  }

  #watchSessions(): void {
    this.tree.onSessionDetached = (_, connectionId) => this.connections.get(connectionId)?.close();
  }
}
