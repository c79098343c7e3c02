import type { Wire } from "@pocketzoo/transport";
import { randomId } from "@pocketzoo/utilities";
import { RenewalShare } from "../sessions/renewer.ts";
import { describeLimit } from "../settings.ts";
import { InternalOpcode, requestFrame } from "../state/internal-opcodes.ts";
import type { Arrival } from "./client-state.ts";
import { ClientConnection, type ConnectionParts } from "./connection.ts";

const RENEWAL = requestFrame(InternalOpcode.renew);

/** This peer's client connections: their limits, and their timeouts. */
export class Connections {
  readonly #parts: ConnectionParts;
  readonly #byId = new Map<number, ClientConnection>();
  readonly #countByHost = new Map<string, number>();
  #lastId: number;

  constructor(parts: ConnectionParts) {
    this.#parts = parts;
    this.#lastId = randomId(parts.environment);
  }

  get byId(): ReadonlyMap<number, ClientConnection> {
    return this.#byId;
  }

  accept(wire: Wire, arrival: Arrival): void {
    const host = arrival.remote?.host;
    if (host !== undefined) {
      const count = this.#countByHost.get(host) ?? 0;
      const { clients: limits } = this.#parts.settings;
      const limit = this.#byId.size >= limits.connectionsMax ? "connectionsMax" : "connectionsPerAddressMax";
      if (limit === "connectionsMax" || count >= limits[limit]) {
        this.#parts.environment.log(
          "warn",
          `Refused a client: too many connections (${describeLimit(limits, limit)})`,
          { client: host },
        );
        wire.close();
        return;
      }
      this.#countByHost.set(host, count + 1);
    }
    const connection: ClientConnection = new ClientConnection(this.#parts, ++this.#lastId, wire, arrival, () =>
      this.#remove(connection),
    );
    this.#byId.set(connection.connectionId, connection);
  }

  close(isWanted: (connection: ClientConnection) => boolean = () => true): void {
    for (const connection of this.#byId.values()) if (isWanted(connection)) connection.close();
  }

  /** Returns the sessions that were heard from since the last tick. */
  tick(): number[] {
    const { environment, availability } = this.#parts;
    const nowMs = environment.monotonicMs();
    const active: number[] = [];
    for (const connection of this.#byId.values()) {
      if (this.#isOverdue(connection, nowMs)) connection.close();
      if (!availability.isServing || connection.state === "closed" || connection.sessionId === 0) continue;
      if (connection.isActive || connection.state === "waiting") active.push(connection.sessionId);
      connection.isActive = false;
    }
    this.renew(RenewalShare.usual);
    return active;
  }

  /** Renews the in-process sessions that have gone without for this share of their timeouts. */
  renew(share: number): void {
    const { environment, availability, replicator } = this.#parts;
    if (!availability.isServing) return;
    const nowMs = environment.monotonicMs();
    for (const { arrival, context, sessionId, timeoutMs } of this.#byId.values()) {
      const settle = sessionId === 0 ? undefined : arrival.renewer?.renewal(nowMs, timeoutMs, share);
      if (settle) replicator.submitter.submit(context, { settle }, RENEWAL);
    }
  }

  #remove(connection: ClientConnection): void {
    this.#byId.delete(connection.connectionId);
    connection.arrival.renewer?.lease.end?.();
    const host = connection.arrival.remote?.host;
    if (host === undefined) return;
    const count = (this.#countByHost.get(host) as number) - 1;
    if (count === 0) this.#countByHost.delete(host);
    else this.#countByHost.set(host, count);
  }

  #isOverdue(connection: ClientConnection, nowMs: number): boolean {
    const { state, openedAtMs, arrival } = connection;
    const { settings, availability } = this.#parts;
    if (state === "new")
      return arrival.remote !== undefined && nowMs - openedAtMs > settings.clients.handshakeTimeoutMs;
    return state !== "readOnly" && availability.hasHeldTooLong(connection);
  }
}
