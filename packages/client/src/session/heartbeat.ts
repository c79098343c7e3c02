import { RENEW } from "../requests/multi.ts";
import type { RequestQueue } from "../requests/request-queue.ts";
import { Alarm, type Instant, now, type Runtime } from "../runtime.ts";
import type { ConnectResponse, ServerConnection } from "../transport/connection.ts";
import type { ClientSession } from "./session.ts";

/**
 * The pause between one beat's answer and the next beat. An Apache follower tells its leader about activity every half
 * tick, and a session lasts at least two ticks, so it has reported a beat within a quarter of the timeout.
 */
const PAUSE_SHARE = 0.27;
/** The connection is dropped if no byte arrives for this long after a beat. */
const SILENCE_SHARE = 1 / 3;

/**
 * Keeps a session alive over one connection, notices a silent server, and advances the lease.
 *
 * An answered beat proves only that one server saw it. A write that was sent a pause later, and committed, proves that
 * a leader with a quorum has seen it too, so the lease then counts from the sending of that earlier beat. Beats are
 * pings, or empty multis while the lease is wanted; the application's own writes serve as proof just as well.
 *
 * A beat goes ahead of unsent requests, and the send window keeps those in flight few enough for a prompt answer.
 */
export class Heartbeat {
  readonly #connection: ServerConnection;
  readonly #session: ClientSession;
  readonly #requests: RequestQueue;
  readonly #runtime: Runtime;
  readonly #alarm: Alarm;
  #writable = true;
  #stopped = false;

  constructor(connection: ServerConnection, session: ClientSession, requests: RequestQueue, runtime: Runtime) {
    this.#connection = connection;
    this.#session = session;
    this.#requests = requests;
    this.#runtime = runtime;
    this.#alarm = new Alarm(runtime);
  }

  start({ requestedAt, readOnly }: ConnectResponse, resumed: boolean): void {
    const { renewer } = this.#connection;
    this.#writable = !readOnly;
    if (renewer) {
      this.#pingEvery(renewer.pingIntervalMs);
    } else if (resumed || readOnly) {
      // Resuming reaches the leader directly, but that leader may have lost its quorum.
      this.#beat(requestedAt);
    } else {
      this.#session.confirmTouch(requestedAt);
      this.#pause(requestedAt);
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#alarm.clear();
  }

  #pingEvery(intervalMs: number): void {
    this.#alarm.set(intervalMs, () => {
      this.#pingEvery(intervalMs);
      this.#connection.ping();
    });
  }

  #pause(touchedAt: Instant): void {
    if (!this.#stopped) this.#alarm.set(PAUSE_SHARE * this.#session.timeoutMs, () => this.#beat(touchedAt));
  }

  #beat(touchedAt: Instant): void {
    const sentAt = now(this.#runtime);
    const answered = (): void => this.#pause(sentAt);
    this.#requests.afterNextCommit(() => this.#session.confirmTouch(touchedAt));
    this.#detectSilence();
    if (this.#session.leaseWanted && this.#writable) {
      this.#requests.sendUrgent(RENEW, []).then(answered, () => this.#connection.ping(answered));
    } else {
      this.#connection.ping(answered);
    }
  }

  #detectSilence(): void {
    const silenceMs = Math.ceil(SILENCE_SHARE * this.#session.timeoutMs);
    this.#connection.input.clearActivity();
    const check = (): void => {
      if (this.#connection.input.hasActivity) {
        this.#detectSilence();
        this.#connection.ping();
      } else {
        this.#connection.fail(new Error(`no answer within ${silenceMs} ms`));
      }
    };
    // After a freeze timers run before input is read. The second timer lets a waiting answer in first.
    this.#alarm.set(silenceMs, () => this.#alarm.set(1, check));
  }
}
