import type { Connection, Greeting } from "./connection.ts";
import { RENEW } from "./multi.ts";
import type { RequestQueue } from "./requests.ts";
import { Alarm, type Instant, now, type Runtime } from "./runtime.ts";
import type { ClientSession } from "./session.ts";

/**
 * The pause between one beat's answer and the next beat. An Apache follower tells its leader about activity every half
 * tick, and a session lasts at least two ticks, so the news of a beat has left within a quarter of the timeout.
 */
const PAUSE_SHARE = 0.27;
/** How long a beat may meet with complete silence before the server is given up. */
const SILENCE_SHARE = 1 / 3;

/**
 * Keeps a session alive over one connection, notices a silent server, and advances the lease.
 *
 * An answered beat proves only that one server saw it. A write that was sent a pause later, and committed, proves that
 * a leader with a quorum has heard of it too, so the lease then counts from the sending of that earlier beat. Beats are
 * pings, or empty multis while the lease is wanted; the application's own writes serve as proof just as well.
 */
export class Heartbeat {
  readonly #connection: Connection;
  readonly #session: ClientSession;
  readonly #requests: RequestQueue;
  readonly #runtime: Runtime;
  readonly #alarm: Alarm;
  #writable = true;
  #stopped = false;

  constructor(connection: Connection, session: ClientSession, requests: RequestQueue, runtime: Runtime) {
    this.#connection = connection;
    this.#session = session;
    this.#requests = requests;
    this.#runtime = runtime;
    this.#alarm = new Alarm(runtime);
  }

  start({ askedAt, readOnly }: Greeting, resumed: boolean): void {
    const { keeper } = this.#connection;
    this.#writable = !readOnly;
    if (keeper) {
      this.#showLife(keeper.pingIntervalMs);
    } else if (resumed || readOnly) {
      // Resuming reaches the leader directly, but that leader may have lost its quorum.
      this.#beat(askedAt);
    } else {
      this.#session.confirmTouch(askedAt);
      this.#pause(askedAt);
    }
  }

  stop(): void {
    this.#stopped = true;
    this.#alarm.clear();
  }

  #showLife(intervalMs: number): void {
    this.#alarm.set(intervalMs, () => {
      this.#showLife(intervalMs);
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
    this.#listen();
    if (this.#session.leaseWanted && this.#writable) {
      this.#requests.send(RENEW, undefined, []).then(answered, () => this.#connection.ping(answered));
    } else {
      this.#connection.ping(answered);
    }
  }

  #listen(): void {
    const silenceMs = Math.ceil(SILENCE_SHARE * this.#session.timeoutMs);
    this.#connection.heard = false;
    const judge = (): void => {
      if (this.#connection.heard) {
        this.#listen();
        this.#connection.ping();
      } else {
        this.#connection.fail(new Error(`no answer within ${silenceMs} ms`));
      }
    };
    // After a freeze timers run before input is read. The second timer lets a waiting answer in first.
    this.#alarm.set(silenceMs, () => this.#alarm.set(1, judge));
  }
}
