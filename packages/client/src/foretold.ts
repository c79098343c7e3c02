import { ErrorCode } from "@pocketzoo/protocol";
import { DELETE_FORETOLD } from "./request-types.ts";
import type { RequestQueue } from "./requests.ts";
import { ignore } from "./waits.ts";

/**
 * Lock nodes that a peer has reported gone before their deletion committed.
 *
 * Invariant: no request runs while one of them exists. That peer holds this connection's requests back, and since no
 * other peer knows to, the next connection begins by deleting them.
 */
export class ForetoldNodes {
  readonly #requests: RequestQueue;
  readonly #serverPaths: string[] = [];

  constructor(requests: RequestQueue) {
    this.#requests = requests;
  }

  add(serverPath: string): void {
    this.#serverPaths.push(serverPath);
  }

  /** Any reply shows that they are gone. */
  replied(): void {
    if (this.#serverPaths.length > 0) this.#serverPaths.length = 0;
  }

  /** Call once the lost connection's requests have failed, and before any other can be made. */
  connectionLost(): void {
    for (const serverPath of this.#serverPaths.splice(0)) {
      const keepIfLost = (code: number): void => {
        if (code === ErrorCode.connectionLoss) this.add(serverPath);
      };
      this.#requests.send(DELETE_FORETOLD, serverPath, undefined, undefined, keepIfLost).catch(ignore);
    }
  }
}
