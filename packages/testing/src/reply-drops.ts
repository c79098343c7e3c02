import { Opcode } from "@pocketzoo/protocol";
import type { PeerWaitOptions } from "@pocketzoo/replication/internals";
import { DEFAULT_WAIT_MS, PEER_WAIT_RULES } from "@pocketzoo/replication/internals";
import {
  anything,
  clearTimeout,
  integer,
  onAbort,
  oneOf,
  PocketzooError,
  type Rules,
  setTimeout,
  validateOptions,
} from "@pocketzoo/utilities";
import { type SessionRef, sessionIdOf } from "./session-ref.ts";

export type DroppedOperation = "write" | "create" | "delete" | "set" | "multi" | "get" | "exists" | "children";

const CREATES = [Opcode.create, Opcode.create2, Opcode.createContainer, Opcode.createTtl];

const OPCODES: Record<DroppedOperation, readonly number[]> = {
  write: [...CREATES, Opcode.delete, Opcode.setData, Opcode.setAcl, Opcode.multi],
  create: CREATES,
  delete: [Opcode.delete],
  set: [Opcode.setData],
  multi: [Opcode.multi],
  get: [Opcode.getData],
  exists: [Opcode.exists],
  children: [Opcode.getChildren, Opcode.getChildren2],
};

export interface DropOptions extends PeerWaitOptions {
  /** Default: any session. */
  readonly session?: SessionRef | undefined;
  /** Default: "write", which is any request that can change a node. */
  readonly operation?: DroppedOperation | undefined;
}

const RULES: Rules<DropOptions> = {
  session: anything,
  operation: oneOf(...Object.keys(OPCODES)),
  signal: PEER_WAIT_RULES.signal,
  timeoutMs: integer(1),
};

/** The fault that a test asked for never happened, so the test did not cover what it meant to. */
export class ReplyNotDroppedError extends PocketzooError {
  static override readonly code = "REPLY_NOT_DROPPED";
}

export interface Drop {
  readonly sessionId: bigint | undefined;
  readonly opcodes: readonly number[];
  settle(error?: unknown): void;
}

/** The replies that are waiting to be dropped, each once. */
export class ReplyDrops {
  readonly #armed = new Set<Drop>();

  async arm(options: DropOptions): Promise<void> {
    validateOptions(options, RULES);
    const { session, operation = "write", signal, timeoutMs = DEFAULT_WAIT_MS } = options;
    signal?.throwIfAborted();
    const sessionId = session === undefined ? undefined : sessionIdOf(session);
    const remedy = "The client must come from connect(), or use relayConnectString.";
    return new Promise((resolve, reject) => {
      const settle = (error?: unknown): void => {
        this.#armed.delete(drop);
        clearTimeout(timer);
        stopListening();
        if (error === undefined) resolve();
        else reject(error);
      };
      const late = new ReplyNotDroppedError(`No ${operation} was answered within ${timeoutMs} ms. ${remedy}`);
      const timer = setTimeout(settle, timeoutMs, late);
      const stopListening = onAbort(signal, () => settle(signal?.reason));
      const drop: Drop = { sessionId, opcodes: OPCODES[operation], settle };
      this.#armed.add(drop);
    });
  }

  matching(sessionId: bigint | undefined, opcode: number): Drop[] {
    return [...this.#armed].filter(
      (drop) => drop.opcodes.includes(opcode) && (drop.sessionId ?? sessionId) === sessionId,
    );
  }

  /** Uses up the first of these that is still armed, if any is. */
  consume(candidates: readonly Drop[]): boolean {
    const drop = candidates.find((each) => this.#armed.has(each));
    drop?.settle();
    return drop !== undefined;
  }

  close(): void {
    for (const drop of this.#armed) {
      drop.settle(new ReplyNotDroppedError("The ensemble closed before a reply was dropped. Await dropReply first."));
    }
  }
}
