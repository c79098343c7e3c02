import { tmpdir } from "node:os";
import { DataDirLockedError, PeerClosedError } from "@pocketzoo/replication";
import type { DataDirectory } from "@pocketzoo/replication/internals";
import { fromFailure, toFailure } from "@pocketzoo/replication/internals";
import type { Holder } from "@pocketzoo/storage";
import { isListening } from "@pocketzoo/transport";
import { InvalidOptionError, monotonicMs, setTimeout } from "@pocketzoo/utilities";
import type { AttachPoint } from "../../worker/options.ts";
import type { Configuration } from "../configuration.ts";
import type { JoinOptions } from "../options.ts";
import { PeerThread } from "../peer-thread.ts";
import type { DirectoryUse } from "./directory-use.ts";
import { hosting, relaying } from "./directory-use.ts";
import {
  createInvitation,
  differingOptions,
  readInvitation,
  type SharedOptions,
  sharedOptionsOf,
} from "./invitation.ts";

const RETRY_MS = 20;
/** Once the peer has taken new ones, the invitation's digests of these are out of date. */
const RENEWABLE_OPTIONS = ["secret", "peerTls", "clientTls"];

interface Patience {
  /** With a holder that does not share. It may be a mere contender, about to lose. */
  readonly unsharedMs: number;
  /** With a holder that is starting, closing or paused. */
  readonly silentMs: number;
  readonly refusesOtherOptions: boolean;
}

const FIRST: Patience = { unsharedMs: 250, silentMs: 60_000, refusesOtherOptions: true };
/** Sessions are at stake by now. */
const AGAIN: Patience = { unsharedMs: 10_000, silentMs: Number.POSITIVE_INFINITY, refusesOtherOptions: false };

/** Gets one caller a worker for a directory: the peer's own if the directory is free, or else a relay to its holder. */
export class SharedDirectory {
  readonly configuration: Configuration;
  readonly #directory: DataDirectory;
  readonly #options: SharedOptions;

  constructor(directory: DataDirectory, configuration: Configuration, options: JoinOptions) {
    this.configuration = configuration;
    this.#directory = directory;
    this.#options = sharedOptionsOf(options);
  }

  async enter(): Promise<DirectoryUse> {
    try {
      this.#directory.create();
      return await this.#enter(FIRST);
    } catch (error) {
      throw fromFailure(toFailure(error));
    }
  }

  /** After the holder has gone. A directory that was deleted meanwhile is not made again. */
  reenter(signal: AbortSignal): Promise<DirectoryUse> {
    return this.#enter(AGAIN, signal).catch((error: unknown) => Promise.reject(fromFailure(toFailure(error))));
  }

  /** Without a `pid`, the host is not known. */
  describeSilence(pid: number | undefined, silentMs: number): string {
    return (
      `${pid ? `Process ${pid}, which` : "The process that"} hosts the peer in ${this.#directory.path}${pid ? "," : ""} ` +
      `has not answered for ${Math.round(silentMs)} ms. Resume it, or end it so that another takes over.`
    );
  }

  async #enter(patience: Patience, signal?: AbortSignal): Promise<DirectoryUse> {
    const dataDir = this.#directory.path;
    const startedAtMs = monotonicMs();
    let unsharedSinceMs: number | undefined;
    for (;;) {
      const holders = await this.#directory.holders();
      signal?.throwIfAborted();
      const use = holders.length === 0 ? await this.#host(patience === AGAIN) : await this.#attach(holders, patience);
      if (use) return use;
      const isUnshared = holders.length > 0 && holders.every(({ invitationPath }) => !invitationPath);
      unsharedSinceMs = isUnshared ? (unsharedSinceMs ?? monotonicMs()) : undefined;
      if (unsharedSinceMs !== undefined && monotonicMs() - unsharedSinceMs > patience.unsharedMs) {
        throw new DataDirLockedError(
          `${dataDir} is in use by startPeer, a pocketzoo command or an older release, which do not share it. ` +
            "Stop that first, or use another directory.",
        );
      }
      if (monotonicMs() - startedAtMs > patience.silentMs) {
        const path = holders.find(({ invitationPath }) => invitationPath)?.invitationPath;
        const pid = path ? readInvitation(path)?.pid : undefined;
        throw new DataDirLockedError(this.describeSilence(pid, patience.silentMs));
      }
      // At random, because contenders that meet may all lose.
      await new Promise((resolve) => setTimeout(resolve, 2 * RETRY_MS * Math.random()));
    }
  }

  async #host(isTakeover: boolean): Promise<DirectoryUse | undefined> {
    const invitation = createInvitation(this.#options);
    const lock = await this.#directory.tryLock(JSON.stringify(invitation));
    if (!lock) return undefined;
    const shared = { lock, attachPoint: attachPointOf(lock.attachPath, invitation.token) };
    return hosting(await PeerThread.start({ configuration: this.configuration, shared }), isTakeover);
  }

  async #attach(holders: readonly Holder[], { refusesOtherOptions }: Patience): Promise<DirectoryUse | undefined> {
    for (const { invitationPath, attachPath } of holders) {
      const invitation = invitationPath && (await isListening(attachPath)) && readInvitation(invitationPath);
      if (!invitation) continue;
      const { token, pid, commonVersion: version } = invitation;
      const target = { ...attachPointOf(attachPath, token), pid, version };
      const relay = await relaying(this.configuration, target).catch((error: unknown) =>
        error instanceof PeerClosedError ? undefined : Promise.reject(error),
      );
      const differing = differingOptions(invitation, this.#options).filter(
        (name) => !(relay?.thread.renewal && RENEWABLE_OPTIONS.includes(name)),
      );
      if (!relay || !refusesOtherOptions || differing.length === 0) return relay;
      await relay.end();
      throw new InvalidOptionError(
        `Process ${pid} runs the peer in ${this.#directory.path} with other options: ${differing.join(", ")}. ` +
          "Give every caller the same options. To change them, stop all the callers first.",
      );
    }
    return undefined;
  }
}

function attachPointOf(path: string, token: string): AttachPoint {
  return { path, token, temporaryDirectory: tmpdir() };
}
