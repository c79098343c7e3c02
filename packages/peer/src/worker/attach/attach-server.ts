import { timingSafeEqual } from "node:crypto";
import { chmodSync } from "node:fs";
import { createServer, type Socket } from "node:net";
import type { PeerState } from "@pocketzoo/replication";
import { listenAt } from "@pocketzoo/transport";
import type { ToHost } from "../messages.ts";
import type { AttachPoint, Ports } from "../options.ts";
import { type Services, serveAttachment } from "./attachment.ts";
import { ATTACH_VERSIONS, type AttachVersion, GREETING_MS, greetingOf, TOKEN_BYTES } from "./greeting.ts";
import type { ToRelay } from "./messages.ts";

const SOCKETS_MAX = 1024;

interface HostedPeer extends Services {
  readonly ports: Ports;
  state(): PeerState;
}

/** Serves the other users of a peer's directory from its worker, so that a busy host holds up none of them. */
export class AttachServer {
  readonly #server = createServer();
  readonly #relays = new Map<Socket, (message: ToRelay) => void>();
  /** Those that have not said that they are closing. */
  readonly #successors = new Set<Socket>();
  #isHostClosing = false;
  #isRenewed = false;

  async open({ path, token, temporaryDirectory }: AttachPoint, peer: HostedPeer): Promise<void> {
    this.#server.maxConnections = SOCKETS_MAX;
    this.#server.on("connection", (socket) =>
      checkGreeting(socket, token, (version) => this.#attach(socket, version, peer)),
    );
    await listenAt(this.#server, path, temporaryDirectory);
    // After a failed accept the caller tries again.
    this.#server.on("error", () => {});
    try {
      if (process.platform !== "win32") chmodSync(path, 0o600);
    } catch {
      // Some mounts refuse this for a socket. It is the token that keeps other users out.
    }
  }

  announce(message: ToHost): void {
    this.#isRenewed ||= message.type === "renewed";
    for (const send of this.#relays.values()) send(message);
  }

  /** Admits no more. Returns whether one that is attached will take the directory over. */
  passOn(): boolean {
    this.#isHostClosing = true;
    this.#server.close();
    return this.#successors.size > 0;
  }

  #attach(socket: Socket, version: AttachVersion, peer: HostedPeer): void {
    if (this.#isHostClosing) {
      socket.destroy();
      return;
    }
    const send = serveAttachment(socket, version, peer, () => {
      this.#successors.delete(socket);
      return !this.#isHostClosing;
    });
    this.#relays.set(socket, send);
    this.#successors.add(socket);
    socket.once("close", () => {
      this.#relays.delete(socket);
      this.#successors.delete(socket);
    });
    // A newcomer learns only that there was a renewal, since its own credentials may be newer still.
    if (this.#isRenewed) send({ type: "renewed", renewal: { links: null, clients: undefined } });
    send({ type: "state", state: peer.state() });
    send({ type: "started", ...peer.ports });
  }
}

/** Nothing else is read from a socket until it has proved that it has the token. */
function checkGreeting(socket: Socket, token: string, admit: (version: AttachVersion) => void): void {
  const check = (): void => {
    const given: Buffer | null = socket.read(TOKEN_BYTES);
    if (!given) return;
    socket.off("readable", check).setTimeout(0);
    const version =
      given.length === TOKEN_BYTES && ATTACH_VERSIONS.find((each) => timingSafeEqual(given, greetingOf(token, each)));
    if (version) admit(version);
    else socket.destroy();
  };
  socket.on("error", () => {}).on("readable", check);
  socket.setTimeout(GREETING_MS, () => socket.destroy());
}
