import { EventEmitter } from "node:events";
import type { Client, ClientOptions, SessionInfo } from "@pocketzoo/client";
import type {
  Backup,
  BackupOptions,
  MemberOptions,
  PeerEvents,
  PeerStatus,
  ReplicaControls,
  WaitOptions,
} from "@pocketzoo/replication";
import { Handle, OPTION_RULES, SiblingRegistry } from "@pocketzoo/replication/internals";
import { emitSafely, validateOptions } from "@pocketzoo/utilities";
import type { Role } from "@pocketzoo/zab";
import type { PeerMetrics } from "../admin/metrics.ts";
import { SUPER } from "../clients/authentication.ts";
import { formatServerLine } from "../state/server-lines.ts";
import { configure, renewedClientCertificates } from "./configuration.ts";
import { LocalClients } from "./local-clients.ts";
import type { Credentials, PeerOptions } from "./options.ts";
import { PeerThread } from "./peer-thread.ts";
import type { RunningPeer } from "./running-peer.ts";
import { validateClientOptions, validateCredentials, validatePeerOptions } from "./validation.ts";

/** The application's handle on a peer, which runs in worker threads. */
export class Peer extends EventEmitter<PeerEvents> implements ReplicaControls {
  readonly #worker: RunningPeer;
  readonly #handle: Handle;
  readonly #clients: LocalClients;

  /** @internal Use `joinEnsemble`, `startPeer` or `startEnsemble`. */
  constructor(worker: RunningPeer) {
    super();
    this.#worker = worker;
    this.#clients = new LocalClients([worker]);
    this.#handle = new Handle(worker, {
      sync: (options) => this.#administer(options, (client) => client.sync("/", options)),
      reconfigureForVersion2: ({ joining, leaving }, options) =>
        this.#administer(options, (client) =>
          client.reconfig({ joining: joining.map(formatServerLine), leaving }, { signal: options.signal }),
        ),
      finish: () => this.#clients.close(),
    })
      .on("role", (role, state) => emitSafely(this, "role", role, state))
      .on("error", (error) => emitSafely(this, "error", error))
      .on("close", (error) => emitSafely(this, "close", error));
  }

  get id(): number {
    return this.#handle.id;
  }

  get role(): Role {
    return this.#handle.role;
  }

  /** The port that TCP clients can reach, if any. */
  get clientPort(): number | undefined {
    return this.#worker.ports.clientPort;
  }

  get secureClientPort(): number | undefined {
    return this.#worker.ports.secureClientPort;
  }

  /** Opens a session in this process, once there is a quorum. It ends when the peer closes. */
  async connect(options: ClientOptions = {}): Promise<Client> {
    validateClientOptions(options);
    return this.#clients.connect(options);
  }

  /** @internal A session with no identity, not even an address. Undefined if the peer would admit no such client. */
  async connectAnonymously(options: ClientOptions): Promise<Client | undefined> {
    const { settings, clientPorts } = this.#worker.lifecycle.configuration;
    const needsCertificate = !clientPorts.plain && clientPorts.secure?.policy.clientAuth === "need";
    if (needsCertificate || settings.authentication.requiredSchemes.length > 0) return undefined;
    return this.#clients.connect(options, []);
  }

  metrics(): Promise<PeerMetrics> {
    return this.#worker.withThread((thread) => thread.call("metrics", []));
  }

  /** The ensemble's sessions, as the super user sees them from this peer. */
  async sessions(options: WaitOptions = {}): Promise<SessionInfo[]> {
    validateOptions(options, OPTION_RULES.wait);
    return this.#administer(options, async (client) =>
      (await client.sessions({ signal: options.signal })).filter(({ id }) => id !== client.session.id),
    );
  }

  /** As `Client.revokeSession`, with no login. */
  async revokeSession(id: bigint, options: WaitOptions = {}): Promise<boolean> {
    validateOptions(options, OPTION_RULES.wait);
    return this.#administer(options, (client) => client.revokeSession(id, { signal: options.signal }));
  }

  /** Later connections and links use these, and those that are open stay open. If it rejects, nothing has changed. */
  async updateCredentials(credentials: Credentials): Promise<void> {
    validateCredentials(credentials);
    const { configuration } = this.#worker.lifecycle;
    const renewal = {
      links: await this.#handle.securityOf(credentials),
      clients: credentials.clientTls && renewedClientCertificates(configuration.clientPorts, credentials.clientTls),
    };
    await this.#worker.withThread((thread) => thread.call("renew", [renewal]));
  }

  ready(options?: WaitOptions): Promise<void> {
    return this.#handle.ready(options);
  }

  status(): Promise<PeerStatus> {
    return this.#handle.status();
  }

  addPeer(id: number, member: string | MemberOptions, options?: WaitOptions): Promise<void> {
    return this.#handle.addPeer(id, member, options);
  }

  promotePeer(id: number, options?: WaitOptions): Promise<void> {
    return this.#handle.promotePeer(id, options);
  }

  removePeer(id: number, options?: WaitOptions): Promise<void> {
    return this.#handle.removePeer(id, options);
  }

  backup(path: string, options?: BackupOptions): Promise<Backup> {
    return this.#handle.backup(path, options);
  }

  recover(): Promise<void> {
    return this.#handle.recover();
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  leave(): Promise<void> {
    return this.#handle.leave();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#handle.close();
  }

  async #administer<Result>(
    { signal, timeoutMs }: WaitOptions,
    act: (client: Client) => Promise<Result>,
  ): Promise<Result> {
    const client = await this.#clients.connect({ signal, connectTimeoutMs: timeoutMs }, [SUPER]);
    return act(client).finally(() => client.close());
  }
}

const REGISTRY = new SiblingRegistry();

/**
 * Starts one of a fixed list of `peers`, or a peer that is alone. It shares its directory with no other process.
 * Resolves when the peer runs, quorum or not, so peers may start in any order.
 */
export async function startPeer(options: PeerOptions = {}): Promise<Peer> {
  validatePeerOptions(options);
  const configuration = configure(options);
  return new Peer(await PeerThread.start({ configuration, registry: options.peers && REGISTRY }));
}
