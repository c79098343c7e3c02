import { channel } from "node:diagnostics_channel";
import { EventEmitter } from "node:events";
import { BadArgumentsError, ReconfigDisabledError } from "@pocketzoo/protocol";
import { STOP_GRACE_MS } from "@pocketzoo/transport";
import {
  abortable,
  abortSignal,
  emitSafely,
  InvalidOptionError,
  ignore,
  OutcomeUnknownError,
  queueMicrotask,
  text,
  validateOptions,
  within,
} from "@pocketzoo/utilities";
import type { Member, MemberChange, Role } from "@pocketzoo/zab";
import type { Backup, BackupOptions } from "../backup/backup-file.ts";
import { writeBackupFile } from "../backup/backup-file.ts";
import type { Intent } from "../logic/links/cards.ts";
import { SUCCESSOR_WAIT_MS } from "../logic/membership/votes.ts";
import type { PeerStatus } from "../logic/reporting/status.ts";
import type { LinkSecurity } from "../node/network/options.ts";
import { toMember } from "./configuration.ts";
import type { ReplicaControls } from "./controls.ts";
import type { LinkCredentials } from "./credentials.ts";
import { renewedSecurity } from "./credentials.ts";
import { withJson } from "./json.ts";
import type { Lifecycle, PeerEvents, Running } from "./lifecycle.ts";
import { type MemberOptions, validateMember } from "./options.ts";
import { DEFAULT_WAIT_MS, PEER_WAIT_RULES, type PeerWaitOptions, waitFor } from "./waiting.ts";

const NOT_LEFT: string =
  "This peer could not leave its ensemble, and only closes. It is still a member, and the others may need its disk " +
  "for a quorum. Keep its dataDir until they serve without it.";

const MEMBERS_ARE_DISCOVERED: string =
  "With discover, the ensemble chooses its own members. To add one, start it where discovery lists it. To remove one, " +
  "call leave() on it; one that is gone for good is replaced once another has joined. The voters option says how many vote.";

const roleChanges = channel("pocketzoo:role");

/** What only the maker of a replica's requests can do. */
export interface Requests {
  /** Resolves once the replica has applied all that was acknowledged before the call. */
  sync(options: BackupOptions): Promise<unknown>;
  /** For a leader of format version 2, if that could not read the `reconfigure` call. */
  reconfigureForVersion2?(change: MemberChange, options: PeerWaitOptions): Promise<unknown>;
  /** The step before a stop. It is bounded, and never rejects. */
  finish(): Promise<unknown>;
}

/** The controls of a running replica, whatever its machine and wherever it runs. */
export class Handle extends EventEmitter<PeerEvents> implements ReplicaControls {
  readonly #running: Running;
  readonly #lifecycle: Lifecycle;
  readonly #requests: Requests;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(running: Running, requests: Requests) {
    super();
    const { lifecycle } = running;
    this.#running = running;
    this.#lifecycle = lifecycle;
    this.#requests = requests;
    let last = lifecycle.state;
    lifecycle.on("state", (state) => {
      const isNews = state.role !== last.role || state.leader !== last.leader;
      last = state;
      if (isNews) roleChanges.publish({ id: this.id, role: state.role, leader: state.leader });
      if (isNews) emitSafely(this, "role", state.role, state);
    });
    lifecycle.once("stopping", (error) => {
      queueMicrotask(() => void this.close());
      if (!error) return;
      lifecycle.log("error", error.message);
      emitSafely(this, "error", error);
    });
  }

  get id(): number {
    return this.#lifecycle.id;
  }

  get role(): Role {
    return this.#lifecycle.state.role;
  }

  async ready(options: PeerWaitOptions = {}): Promise<void> {
    validateOptions(options, PEER_WAIT_RULES);
    return waitFor([this.#lifecycle], ({ isReady }) => isReady, options);
  }

  async status(): Promise<PeerStatus> {
    return withJson(await this.#lifecycle.status());
  }

  async addPeer(id: number, member: string | MemberOptions, options: PeerWaitOptions = {}): Promise<void> {
    this.#checkMembersAreListed();
    if (!this.#lifecycle.configuration.links.listening) {
      throw new InvalidOptionError(
        "This peer does not listen for others. Start it with an id, and its own address in peers.",
      );
    }
    validateMember(id, member);
    validateOptions(options, PEER_WAIT_RULES);
    await this.#reconfigure({ joining: [toMember(id, member)], leaving: [] }, options);
  }

  async promotePeer(id: number, options: PeerWaitOptions = {}): Promise<void> {
    this.#checkMembersAreListed();
    const { address, clientAddress } = memberOf(await this.status(), id);
    await this.addPeer(id, { address, clientAddress: clientAddress ?? undefined }, options);
  }

  async removePeer(id: number, options: PeerWaitOptions = {}): Promise<void> {
    this.#checkMembersAreListed();
    validateOptions(options, PEER_WAIT_RULES);
    const status = await this.status();
    const { role } = memberOf(status, id);
    if (role === "voter" && !status.members.some((member) => member.role === "voter" && member.id !== id)) {
      throw new BadArgumentsError(`Peer ${id} is the last voter. Add or promote another before you remove it.`);
    }
    await this.#reconfigure({ joining: [], leaving: [id] }, options);
  }

  async backup(path: string, options: BackupOptions = {}): Promise<Backup> {
    text(path, "The backup's path");
    validateOptions(options, { signal: abortSignal });
    return this.#running.withThread(async (thread) => {
      if (this.role !== "looking") await this.#requests.sync(options);
      const { id, zxid } = await thread.call("beginBackup", []);
      try {
        return { zxid, bytes: await writeBackupFile(path, () => thread.call("readBackup", [id]), options) };
      } finally {
        await thread.call("endBackup", [id]).catch(ignore);
      }
    });
  }

  recover(): Promise<void> {
    return this.#lifecycle.call("recover", []);
  }

  close(): Promise<void> {
    if (this.#lifecycle.configuration.directories) return this.#close(() => this.#handOver("close", STOP_GRACE_MS));
    // A replica in memory has no disk that could be back, so it must outlast its leader's wait for a successor.
    return this.#close(() => this.#handOver("leave", SUCCESSOR_WAIT_MS + STOP_GRACE_MS));
  }

  leave(): Promise<void> {
    const { discovery, members } = this.#lifecycle.configuration.settings;
    const isListed = !discovery && members.some(({ address }) => address !== "");
    if (!isListed) return this.#close(() => this.#handOver("leave", DEFAULT_WAIT_MS));
    return this.#leaveList().then(() => this.close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** @internal Checks credentials for the links. Null if those are to stay as they are. */
  securityOf(credentials: LinkCredentials): Promise<LinkSecurity> {
    return renewedSecurity(this.#lifecycle.configuration, credentials);
  }

  /** The change outlasts elections, but the wait for it ends once one takes longer than `timeoutMs`. */
  async #reconfigure(change: MemberChange, options: PeerWaitOptions): Promise<void> {
    const lifecycle = this.#lifecycle;
    const ended = new AbortController();
    const serving = (): Promise<void> =>
      waitFor([lifecycle], ({ role }) => role !== "looking", { ...options, signal: ended.signal });
    const leaderLost = async (): Promise<void> => {
      for (;;) {
        await waitFor([lifecycle], ({ role }) => role === "looking", { signal: ended.signal, timeoutMs: Infinity });
        await serving().catch((cause: Error) => Promise.reject(lifecycle.isStopped ? cause : changeUnsettled(cause)));
      }
    };
    try {
      await abortable(serving(), options.signal);
      const isMade = await abortable(
        Promise.race([lifecycle.call("reconfigure", [change]), leaderLost()]),
        options.signal,
      );
      if (!isMade) await this.#requests.reconfigureForVersion2?.(change, options);
    } finally {
      ended.abort();
    }
  }

  #checkMembersAreListed(): void {
    if (this.#lifecycle.configuration.settings.discovery) throw new ReconfigDisabledError(MEMBERS_ARE_DISCOVERED);
  }

  #close(handOver: () => Promise<void>): Promise<void> {
    this.#closed ??= this.#requests
      .finish()
      .then(handOver)
      .then(() => this.#lifecycle.stop())
      .then(() => emitSafely(this, "close", this.#lifecycle.failure));
    return this.#closed;
  }

  async #handOver(intent: Intent, timeoutMs: number): Promise<void> {
    const lifecycle = this.#lifecycle;
    if (!lifecycle.configuration.settings.discovery || lifecycle.isStopped) return;
    const handOver = async (): Promise<boolean> =>
      (await this.#running.passOn?.()) || lifecycle.call("handOver", [intent]);
    const isHandedOver = await within(timeoutMs, handOver());
    if (!isHandedOver && intent === "leave") lifecycle.log("error", NOT_LEFT);
  }

  async #leaveList(): Promise<void> {
    const lifecycle = this.#lifecycle;
    const { members = [] } = (await within(DEFAULT_WAIT_MS, this.status())) ?? {};
    if (members.length === 1 || !members.some(({ id }) => id === this.id)) return;
    const removal = this.removePeer(this.id).then(() => true);
    if (!(await within(DEFAULT_WAIT_MS, removal))) lifecycle.log("error", NOT_LEFT);
  }
}

function memberOf({ members }: PeerStatus, id: number): Member {
  const member = members.find((each) => each.id === id);
  if (member) return member;
  throw new InvalidOptionError(`There is no peer ${id}. The peers are ${members.map((each) => each.id).join(", ")}.`);
}

function changeUnsettled(cause: Error): OutcomeUnknownError {
  return new OutcomeUnknownError(`The change may yet be made. ${cause.message}`, { cause });
}
