import { Waiters } from "@pocketzoo/client";
import { InvalidOptionError, ignore } from "@pocketzoo/utilities";
import { eitherSignal } from "../common/signals.ts";
import { checkRoomToWait } from "../common/waiting-calls.ts";
import { LockLostError, NotOwnerError } from "../errors.ts";
import type { Task } from "../locks/reentry.ts";
import type { Grant } from "../wait-queue/grant.ts";

/** The grant of a key's partition. Other keys' tasks share it, so it cannot be released. */
export type KeyGrant = Omit<Grant, "release" | typeof Symbol.asyncDispose>;

export function notOwnerError(path: string, key: string): NotOwnerError {
  return new NotOwnerError(
    `This member of ${JSON.stringify(path)} does not own the key ${JSON.stringify(key)} now. Ask ownerOf again.`,
  );
}

function refuseRelease(): Promise<never> {
  return Promise.reject(new InvalidOptionError("A key's task cannot release its partition's grant. Return instead."));
}

/** One period for which this member holds a partition. */
export class Tenure {
  readonly grant: Grant;
  /** Aborts when the hand-over begins, or the grant ends. */
  readonly ending: AbortSignal;
  readonly keyGrant: KeyGrant;
  #runningCount = 0;
  readonly #idle = new Waiters();

  constructor(grant: Grant, ending: AbortSignal) {
    this.grant = grant;
    this.ending = ending;
    const shared: Grant = {
      token: grant.token,
      path: grant.path,
      signal: grant.signal,
      get held() {
        return grant.held;
      },
      commit: (operations, options) => grant.commit(operations, options),
      release: refuseRelease,
      [Symbol.asyncDispose]: refuseRelease,
    };
    this.keyGrant = shared;
  }

  get admitsTasks(): boolean {
    return this.grant.held && !this.ending.aborted;
  }

  enter(): void {
    this.#runningCount++;
  }

  leave(): void {
    if (--this.#runningCount === 0) this.#idle.wake();
  }

  /** Resolves once its keys' tasks have returned, or the grant has ended. */
  async drained(): Promise<void> {
    if (this.#runningCount > 0) await this.#idle.wait(this.grant.signal).catch(ignore);
  }
}

/** Runs one task at a time for each key, in the order of the calls, with no request. */
export class KeyTasks {
  readonly #path: string;
  /** Has an entry for each key that has a task, with the calls that wait for it. */
  readonly #busy = new Map<string, Waiters | undefined>();
  #waitingCount = 0;

  constructor(path: string) {
    this.#path = path;
  }

  get isBusy(): boolean {
    return this.#busy.size > 0;
  }

  async run<Result>(
    key: string,
    tenure: Tenure,
    task: Task<KeyGrant, Result>,
    signal: AbortSignal | undefined,
  ): Promise<Result> {
    if (this.#busy.has(key)) await this.#awaitTurn(key, tenure, signal);
    else this.#busy.set(key, undefined);
    tenure.enter();
    try {
      if (!tenure.admitsTasks) throw notOwnerError(this.#path, key);
      let result: Result;
      try {
        result = await task(tenure.keyGrant);
      } catch (error) {
        throw tenure.grant.held ? error : this.#lossError(key, error);
      }
      if (tenure.grant.held) return result;
      throw this.#lossError(key, tenure.grant.signal.reason);
    } finally {
      tenure.leave();
      const waiters = this.#busy.get(key);
      if (waiters?.size) waiters.wake(1);
      else this.#busy.delete(key);
    }
  }

  async #awaitTurn(key: string, { ending }: Tenure, signal: AbortSignal | undefined): Promise<void> {
    checkRoomToWait(this.#waitingCount, this.#path);
    const waiters = this.#busy.get(key) ?? new Waiters();
    const either = signal && eitherSignal(signal, ending);
    this.#busy.set(key, waiters);
    this.#waitingCount++;
    try {
      await waiters.wait(either?.signal ?? ending);
    } catch {
      throw signal?.aborted ? signal.reason : notOwnerError(this.#path, key);
    } finally {
      this.#waitingCount--;
      either?.detach();
    }
  }

  #lossError(key: string, cause: unknown): LockLostError {
    const message = `The key ${JSON.stringify(key)} was lost while its task ran. Another member may own it by now.`;
    return new LockLostError(message, { cause });
  }
}
