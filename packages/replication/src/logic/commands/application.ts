import { CommandRefusedError, PeerFailedError } from "../../errors.ts";
import { seriesOf } from "./encoding/formats.ts";

export interface MachineContext {
  readonly version: number;
}

/**
 * Commands and snapshot values are plain data: objects, arrays, Maps, Sets, Dates, bigints and bytes.
 *
 * A command is copied when it is submitted. An instance of a class comes back as a plain object of its own enumerable
 * properties, or as what its `toJSON` gives. A subclass of Map or the like comes back as that type, an array with only
 * its elements, and a value that is referred to twice as two copies. What would not come back equal, such as a
 * function, is refused in a command, and in a snapshot stops the replica. A snapshot's value may be nested 1,000 deep.
 *
 * Replicas compare each command's result with the leader's, an instance by its `toJSON`, in time that grows with its
 * size. A result is not compared if it holds an error, or an object that was already seen with over 1,000 values or
 * 64 KB: that is taken to be the state.
 */
export interface StateMachine<Command = unknown, Result = unknown, Value = unknown> {
  /**
   * Of this code, which must handle every version up to it. Default: 1. A new ensemble starts at the lowest version
   * among its founders.
   */
  readonly version?: number | undefined;
  /**
   * Runs on every replica, in one order, with the version that the ensemble had when the command was ordered. It must
   * be deterministic and synchronous. It refuses a command by throwing a `CommandRefusedError` before it changes
   * anything. Any other throw stops the replica.
   */
  apply(command: Command, context: MachineContext): Result;
  /**
   * The state, in the shape of the given version, since older code may read it. The values are read at once. They may
   * be the live state, and the thread pauses while they are encoded. It is also called at every start and `close()`.
   */
  snapshot(context: MachineContext): Iterable<Value>;
  /**
   * Replaces the state by that of a snapshot, which was taken at the given version. It must be synchronous. It may be
   * called while the replica runs.
   */
  restore(values: Iterable<Value>, context: MachineContext): void;
}

type Method = "apply" | "snapshot" | "restore";

/** Calls the application's machine, and holds it to its contract. A breach throws `PeerFailedError`. */
export class Application {
  readonly version: number;
  readonly #machine: StateMachine;

  constructor(machine: StateMachine) {
    this.version = machine.version ?? 1;
    this.#machine = machine;
  }

  /** Lets a `CommandRefusedError` pass. */
  apply(command: unknown, context: MachineContext): unknown {
    try {
      return synchronous(this.#machine.apply(command, context));
    } catch (error) {
      throw error instanceof CommandRefusedError ? error : failureOf("apply", error);
    }
  }

  /** The values may be the live state, so all are encoded before the next command. */
  snapshot(context: MachineContext): Uint8Array[] {
    try {
      const values = synchronous(this.#machine.snapshot(context));
      if (typeof values?.[Symbol.iterator] !== "function") throw new TypeError("it must return an iterable");
      return seriesOf(values);
    } catch (error) {
      throw failureOf("snapshot", error);
    }
  }

  restore(values: Iterable<unknown>, context: MachineContext): void {
    try {
      synchronous(this.#machine.restore(values, context));
    } catch (error) {
      throw failureOf("restore", error);
    }
  }
}

function synchronous<Result>(result: Result): Result {
  const promise = result as PromiseLike<unknown> | null | undefined;
  if (typeof promise?.then !== "function") return result;
  promise.then(undefined, () => {});
  throw new TypeError("it returned a promise, but must be synchronous");
}

function failureOf(method: Method, cause: unknown): PeerFailedError {
  const reason = cause instanceof Error ? cause.message : cause;
  return new PeerFailedError(
    `${method} threw (${reason}), so the replica stopped. Its data is intact: fix ${method}, then start it again.`,
    { cause },
  );
}
