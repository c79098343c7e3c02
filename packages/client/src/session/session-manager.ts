import {
  AuthFailedError,
  ConnectionLossError,
  ErrorCode,
  errorForCode,
  FEED_EVENT,
  type Reader,
  SessionExpiredError,
} from "@pocketzoo/protocol";
import { abortable, ignore, queueMicrotask } from "@pocketzoo/utilities";
import { ClientClosedError, ConnectTimeoutError } from "../errors.ts";
import { ServerLinks } from "../extensions/server-link.ts";
import type { ClientSettings, Credential, SessionKey } from "../options.ts";
import { CLOSE_SESSION } from "../requests/operations.ts";
import { RequestQueue } from "../requests/request-queue.ts";
import { Alarm } from "../runtime.ts";
import { type ConnectResponse, ServerConnection } from "../transport/connection.ts";
import { Dialer } from "../transport/dialer.ts";
import type { Endpoint } from "../transport/endpoint.ts";
import { Waiters } from "../waits.ts";
import { setWatches } from "../watches/set-watches.ts";
import { WatchRegistry } from "../watches/watch-registry.ts";
import { Heartbeat } from "./heartbeat.ts";
import { ClientSession, type Session } from "./session.ts";

/**
 * | State      | Meaning                                            | New requests              |
 * | ---------- | -------------------------------------------------- | ------------------------- |
 * | connecting | no session yet                                     |                           |
 * | connected  |                                                    | are sent                  |
 * | suspended  | the connection is lost; the session may be alive   | wait for this session     |
 * | expired    | the session has ended; a new one is being opened   | wait for the next session |
 * | closed     | permanent                                          | fail                      |
 */
export type ClientState = "connecting" | "connected" | "suspended" | "expired" | "closed";

export interface ClientEvents {
  /** The session is a new object if the last one expired. */
  connected: [session: Session];
  /** The connection is lost, and requests in flight have failed with `ConnectionLossError`. */
  suspended: [cause: Error];
  /** The session has ended, or no server was reached for its whole timeout. */
  expired: [error: SessionExpiredError];
  /** The client is closed for good. */
  closed: [];
}

type Emit = <Name extends keyof ClientEvents>(name: Name, ...details: ClientEvents[Name]) => void;

/** The client's state machine: connects, resumes the session after a lost connection, and replaces an expired one. */
export class SessionManager {
  readonly settings: ClientSettings;
  readonly requests: RequestQueue;
  readonly watches: WatchRegistry;
  readonly links: ServerLinks;
  state: ClientState = "connecting";
  /** The latest session, ended or not. */
  session: ClientSession | undefined;
  /** Lets a multi-request operation detect that its session has been replaced. */
  expiryCount = 0;
  readOnly = false;
  emit: Emit = ignore;
  readonly #closed = new AbortController();
  /** Aborts when the client closes, with the error that calls then get. */
  readonly closed: AbortSignal = this.#closed.signal;

  readonly #endpoints: readonly Endpoint[];
  readonly #dialer: Dialer;
  /** When to stop waiting: for the first connection, a reconnection, a new session, or the reply to a close. */
  readonly #deadline: Alarm;
  readonly #stateChanges = new Waiters();
  readonly #credentials: Credential[];
  /** The session that the next handshake asks for. */
  #resumable: SessionKey | undefined;
  #connection: ServerConnection | undefined;
  #heartbeat: Heartbeat | undefined;
  #closing: Promise<void> = Promise.resolve();

  constructor(endpoints: readonly Endpoint[], settings: ClientSettings) {
    this.settings = settings;
    this.requests = new RequestQueue(settings);
    this.watches = new WatchRegistry(this.requests, settings.chroot);
    this.links = new ServerLinks(this.requests, settings.runtime);
    this.#endpoints = endpoints;
    this.#dialer = new Dialer(endpoints, settings.runtime);
    this.#deadline = new Alarm(settings.runtime);
    this.#credentials = [...settings.auth];
    this.#resumable = settings.session;
  }

  get serverName(): string | undefined {
    return this.state === "connected" ? this.#connection?.endpoint.name : undefined;
  }

  async start(signal: AbortSignal | undefined): Promise<void> {
    const { connectTimeoutMs } = this.settings;
    const giveUp = (): void => {
      const message =
        `No server accepted a session within ${connectTimeoutMs} ms (${this.#dialer.describeFailures()}). ` +
        "Check that the servers are running and have a quorum.";
      const remedy = { condition: "To wait longer", action: "raise", option: "connectTimeoutMs" } as const;
      this.#shutDown(new ConnectTimeoutError(message, { remedy }), false);
    };
    if (Number.isFinite(connectTimeoutMs)) this.#deadline.set(connectTimeoutMs, giveUp);
    try {
      this.#dial();
      await this.connected(signal);
    } catch (error) {
      await this.close(true);
      throw error;
    }
  }

  async connected(signal: AbortSignal | undefined): Promise<Session> {
    signal?.throwIfAborted();
    while (this.state !== "connected") {
      if (this.state === "closed") throw this.closed.reason;
      await this.#stateChanges.wait(signal);
    }
    return this.session as Session;
  }

  /** A credential is kept for later connections only once a server has accepted it. */
  async addAuth(credential: Credential, signal: AbortSignal | undefined): Promise<void> {
    signal?.throwIfAborted();
    while (this.state !== "connected") await this.connected(signal);
    const answer = new Promise<number>((resolve, reject) => {
      this.requests.afterSent((error) => (error ? reject(error) : this.#connection?.authenticate(credential, resolve)));
    }).then((code) => {
      if (code !== ErrorCode.ok) throw errorForCode(code);
      if (this.#credentials.some((known) => isSame(known, credential))) return;
      this.#credentials.push(credential);
      this.links.identityAdded();
    });
    return abortable(answer, signal);
  }

  close(endSession: boolean): Promise<void> {
    const kept = endSession || this.state === "closed" ? undefined : this.session;
    if (kept) for (const endpoint of this.#endpoints) endpoint.keepSession?.(kept.id);
    this.#shutDown(new ClientClosedError("The client is closed. Connect a new one."), endSession);
    return this.#closing;
  }

  #dial(): void {
    const { connectTimeoutMs, sessionTimeoutMs } = this.settings;
    const handshake = {
      session: this.#resumable,
      lastZxidSeen: this.requests.lastZxidSeen,
      credentials: this.#credentials,
      timeoutMs: this.#dialer.attemptTimeoutMs(this.session?.timeoutMs ?? Math.min(connectTimeoutMs, sessionTimeoutMs)),
    };
    const connection: ServerConnection = new ServerConnection(this.#dialer.current, handshake, this.settings, {
      ready: (response) => this.#ready(connection, response),
      replied: (xid, reader) => this.#replied(xid, reader),
      notified: (type, path) => (type === FEED_EVENT ? this.links.notify(path) : this.watches.notify(type, path)),
      lost: (cause) => this.#lost(connection.endpoint, cause),
    });
    this.#connection = connection;
  }

  #ready(connection: ServerConnection, response: ConnectResponse): void {
    const { runtime, requestBytesMax } = this.settings;
    const resumed = this.#resumable !== undefined;
    const session = (resumed && this.session) || new ClientSession(response, runtime);
    session.attach(response.timeoutMs, connection.renewer);
    this.session = session;
    this.#resumable = session;
    this.readOnly = response.readOnly;
    this.#deadline.clear();
    this.#dialer.connected();
    this.#enter("connected", session);

    setWatches(connection, this.watches.restore(), this.requests.lastZxidSeen, requestBytesMax);
    this.#heartbeat = new Heartbeat(connection, session, this.requests, runtime);
    this.requests.attach({
      sessionTimeoutMs: session.timeoutMs,
      write: (bytes) => connection.write(bytes),
      renewsLease: () => session.leaseWanted && !connection.renewer,
    });
    this.#heartbeat.start(response, resumed);
    if (response.readOnly) this.#dialer.seekWritable(() => connection.fail(new Error("left for a writable server")));
  }

  #replied(xid: number, reader: Reader): void {
    const code = this.requests.settle(xid, reader);
    if (code === ErrorCode.sessionExpired || code === ErrorCode.sessionMoved) throw errorForCode(code);
  }

  #lost(endpoint: Endpoint, cause: Error): void {
    this.#disconnect();
    const expired = cause instanceof SessionExpiredError && this.#resumable !== undefined;
    if (this.state === "closed") {
      this.requests.detach((path) => errorForCode(ErrorCode.connectionLoss, path, { cause }));
    } else if (this.state === "connecting" && (expired || cause instanceof AuthFailedError)) {
      this.#shutDown(cause, false);
    } else if (expired) {
      this.#expire(cause as SessionExpiredError);
    } else {
      if (this.state === "connected") this.#suspend(cause);
      this.#dialer.failed(endpoint, cause, () => this.#dial());
    }
  }

  #suspend(cause: Error): void {
    const { timeoutMs } = this.session as Session;
    this.requests.detach((path) => errorForCode(ErrorCode.connectionLoss, path, { cause }));
    this.#enter("suspended", cause);
    this.#deadline.set(timeoutMs, () => {
      const message =
        `The session was given up after ${timeoutMs} ms without a server (${this.#dialer.describeFailures()}). ` +
        "Repeat the request in a new session if it still makes sense.";
      this.#expire(new SessionExpiredError(message));
    });
  }

  #expire(error: SessionExpiredError): void {
    const ended = this.session as ClientSession;
    this.#disconnect();
    this.#resumable = undefined;
    this.expiryCount++;
    this.requests.detach(() => error);
    this.requests.forgetZxid();
    this.watches.sessionEnded();
    this.#enter("expired", error);
    if (this.settings.reopens) {
      this.#failQueuedRequestsEvery(ended.timeoutMs);
      this.#dial();
    } else {
      this.#shutDown(error, false, new ClientClosedError("The client closed when its session expired. Connect again."));
    }
    // Last, because the signal's listeners may call the client.
    ended.end(error);
  }

  /** The client keeps reconnecting, but a request waits no longer than `timeoutMs` for that. */
  #failQueuedRequestsEvery(timeoutMs: number): void {
    this.#deadline.set(timeoutMs, () => {
      this.#failQueuedRequestsEvery(timeoutMs);
      const message = `The request was not sent: no server is available (${this.#dialer.describeFailures()}). Try later.`;
      this.requests.detach((path) => new ConnectionLossError(message, { path }));
    });
  }

  #shutDown(reason: Error, endSession: boolean, rejection: Error = reason): void {
    if (this.state === "closed") return;
    const finish = (): void => {
      this.#deadline.clear();
      this.#disconnect();
      this.requests.detach((path) => errorForCode(ErrorCode.connectionLoss, path, { cause: reason }));
    };
    if (endSession && this.state === "connected") {
      this.#heartbeat?.stop();
      this.#dialer.stop();
      this.#deadline.set(this.settings.closeTimeoutMs, finish);
      this.#closing = this.requests.send(CLOSE_SESSION, undefined, undefined).then(finish, finish);
    } else {
      if (this.state !== "connected") this.requests.detach(() => rejection);
      finish();
    }
    this.requests.refuse(rejection);
    this.#closed.abort(rejection);
    this.watches.close();
    this.#enter("closed");
    // The close request is sent at the end of this turn, so every lease has ended before the server can act on it.
    this.session?.end(reason);
  }

  #disconnect(): void {
    this.#dialer.stop();
    this.#heartbeat?.stop();
    this.#connection?.close();
    this.#connection = undefined;
    this.links.disconnected();
  }

  #enter<Name extends keyof ClientEvents>(state: Name, ...details: ClientEvents[Name]): void {
    this.state = state;
    queueMicrotask(() => this.emit(state, ...details));
    this.#stateChanges.wake();
  }
}

function isSame(a: Credential, b: Credential): boolean {
  return a.scheme === b.scheme && Buffer.from(a.credential).equals(Buffer.from(b.credential));
}
