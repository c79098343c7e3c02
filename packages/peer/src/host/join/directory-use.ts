/** The two ways to use a shared directory: to host its peer, or to relay to the one that does. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { monotonicMs, setTimeout } from "@pocketzoo/utilities";
import { PEER_WORKER_SOURCE } from "../../generated/worker-source.ts";
import { hostLacksCall, type RelayTarget } from "../../worker/attach/greeting.ts";
import type { Configuration } from "../configuration.ts";
import { PeerThread } from "../peer-thread.ts";
import type { PeerCaller } from "../running-peer.ts";

/** How long a host that has taken over gives the other callers to attach, before it may conclude that there are none. */
const REATTACH_MS = 500;

export interface DirectoryUse extends PeerCaller {
  readonly thread: PeerThread;
  /** Undefined if this caller is the host. */
  readonly hostPid: number | undefined;
  /** The first step of a close. Resolves with whether the peer lives on. Rejects if the thread stops before that is known. */
  passOn(): Promise<boolean>;
  end(): Promise<void>;
}

export function hosting(thread: PeerThread, isTakeover: boolean): DirectoryUse {
  const attachedAtMs = monotonicMs() + (isTakeover ? REATTACH_MS : 0);
  return {
    thread,
    hostPid: undefined,
    call: thread.call,
    async passOn() {
      await new Promise((resolve) => setTimeout(resolve, Math.max(0, attachedAtMs - monotonicMs())));
      return thread.call("passOn", []);
    },
    end: () => thread.lifecycle.stop(),
  };
}

/** The callers on one thread share a relay, since a dev server calls again after every edit and closes nothing. */
interface Relay {
  readonly thread: PeerThread;
  readonly started: Promise<void>;
  readonly users: Set<DirectoryUse>;
  /** Those of the users that are not closing. */
  readonly successors: Set<DirectoryUse>;
}

/** This thread's relays by the host's token. Copies of this module share them, if they are of the same build. */
function relaysOfThread(): Map<string, Relay> {
  const global = globalThis as Record<symbol, Map<string, Relay> | undefined>;
  const key = Symbol.for(`pocketzoo.relays.${createHash("sha256").update(PEER_WORKER_SOURCE).digest("hex")}`);
  global[key] ??= new Map();
  return global[key];
}

export async function relaying(configuration: Configuration, target: RelayTarget): Promise<DirectoryUse> {
  const { token, pid, version } = target;
  const relays = relaysOfThread();
  const unlist = (thread: PeerThread): void => void (relays.get(token)?.thread === thread && relays.delete(token));
  const start = (): Relay => {
    const thread = new PeerThread(configuration);
    thread.lifecycle.once("stopping", () => unlist(thread));
    const relay: Relay = { thread, started: thread.relay(target), users: new Set(), successors: new Set() };
    if (!thread.lifecycle.isStopped) relays.set(token, relay);
    return relay;
  };
  const { thread, started, users, successors } = relays.get(token) ?? start();
  const { lifecycle } = thread;
  const use: DirectoryUse = {
    thread,
    hostPid: pid,
    // A host of version 1 stops its peer at a call that it does not know.
    call: (name, ...rest) =>
      version === 1 && name === "recover" ? Promise.reject(hostLacksCall(pid)) : thread.call(name, ...rest),
    async passOn() {
      successors.delete(use);
      if (successors.size > 0) return true;
      unlist(thread);
      if (await thread.call("detach", [])) return true;
      // The host is closing too, and may have counted on this caller. The question is open until the takeover.
      if (!lifecycle.isStopped) await once(lifecycle, "stopping");
      throw lifecycle.stopReason();
    },
    async end() {
      successors.delete(use);
      if (users.delete(use) && users.size === 0) await lifecycle.stop();
    },
  };
  users.add(use);
  successors.add(use);
  await started;
  return use;
}
