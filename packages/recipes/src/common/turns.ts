/**
 * Lets clients that compete to change a node go in order of arrival. Each waits in an ephemeral child of that node.
 *
 * A turn is only advice: the change itself is a compare-and-set. So anyone may delete the turn of a client that has
 * stalled, and a dead client holds up the others for a moment rather than for its session timeout.
 */
import { baseName, childPath, type Session } from "@pocketzoo/client";
import { ignore, onAbort } from "@pocketzoo/utilities";
import { OutcomeUnknownError } from "../errors.ts";
import { type Coordinator, uniqueTag } from "./coordinator.ts";
import { writeOnce } from "./exactly-once.ts";
import { awaitDeletion, isTransient, listChildren, retry, unlessMissing } from "./retry.ts";
import { bySequence, detached, parseName } from "./sequence.ts";

const KINDS = ["-turn-"];
/** How long the first in the queue may take. Those further back look less often, since each look is a listing. */
const PATIENCE_MS = 200;
const PATIENCE_MS_PER_PLACE = 10;

async function listTurns(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<string[]> {
  const turns = (await listChildren(zk, path, signal)).flatMap((name) => parseName(name, KINDS) ?? []);
  return turns.sort(bySequence).map(({ name }) => name);
}

export async function hasTurns(zk: Coordinator, path: string, signal: AbortSignal | undefined): Promise<boolean> {
  return (await listTurns(zk, path, signal)).length > 0;
}

export class Turn {
  readonly path: string;
  readonly #zk: Coordinator;
  readonly #session: Session;
  readonly #parent: string;
  #hasEnded = false;

  private constructor(zk: Coordinator, session: Session, parent: string, path: string) {
    this.#zk = zk;
    this.#session = session;
    this.#parent = parent;
    this.path = path;
  }

  /** Resolves with undefined if the session ended meanwhile, or the node is gone. */
  static async join(zk: Coordinator, parent: string, signal: AbortSignal | undefined): Promise<Turn | undefined> {
    const session = await zk.connected({ signal });
    const prefix = childPath(parent, uniqueTag(zk, session) + KINDS[0]);
    const create = () => zk.create(prefix, "", { ephemeral: true, sequential: true });
    const lookUp = async () => (await zk.getEphemerals(prefix))[0];
    try {
      return new Turn(zk, session, parent, await writeOnce(zk, session, signal, create, lookUp));
    } catch (error) {
      return isTransient(error) || error instanceof OutcomeUnknownError ? undefined : unlessMissing(error);
    }
  }

  /** Resolves once the turn before this one has ended, or the first has stalled and cannot be deleted. */
  async wait(signal: AbortSignal | undefined): Promise<void> {
    for (let lastFirst: string | undefined, removed: string | undefined; ; ) {
      const { place, first, previous } = await this.#findPlace(signal);
      if (first === undefined || previous === undefined || first === removed) return;
      if (first === lastFirst) {
        removed = first;
        this.#remove(first);
      }
      lastFirst = first;
      if (await this.#endsWithin(previous, PATIENCE_MS + PATIENCE_MS_PER_PLACE * place, signal)) return;
    }
  }

  /** For the owner, once it has deleted the turn itself. */
  markEnded(): void {
    this.#hasEnded = true;
  }

  leave(): void {
    if (!this.#hasEnded) this.#remove(this.path);
  }

  /** The listing is not kept during the wait: one for each waiter would take memory by the square of their number. */
  async #findPlace(signal: AbortSignal | undefined): Promise<{ place: number; first?: string; previous?: string }> {
    const names = await listTurns(this.#zk, this.#parent, signal);
    const place = names.indexOf(baseName(this.path));
    const pathAt = (at: number): string => childPath(this.#parent, detached(names[at] as string));
    return place > 0 ? { place, first: pathAt(0), previous: pathAt(place - 1) } : { place };
  }

  async #endsWithin(path: string, limitMs: number, signal: AbortSignal | undefined): Promise<boolean> {
    const zk = this.#zk;
    const limit = new AbortController();
    const cancel = zk.runtime.setTimer(limitMs, () => limit.abort());
    const unsubscribe = onAbort(signal, () => limit.abort());
    try {
      return await awaitDeletion(zk, path, limit.signal).then(() => true);
    } catch (error) {
      signal?.throwIfAborted();
      if (!limit.signal.aborted) throw error;
      return false;
    } finally {
      cancel();
      unsubscribe();
    }
  }

  #remove(path: string): void {
    retry(this.#zk, this.#session.signal, () => this.#zk.delete(path)).catch(ignore);
  }
}
