/** Then heartbeats, commits and cheap reads get their turn. */
const COSTLY_READS_MS_PER_TURN = 10;

interface Scheduled {
  flush(): void;
  resume(): void;
}

/** Shares each turn among the connections. */
export class Scheduler {
  /** Spent since the last turn, by all connections. */
  costlyReadsMs = 0;
  readonly requestTurn: () => void;
  #dirty: Scheduled[] = [];
  readonly #blocked = new Set<Scheduled>();

  constructor(requestTurn: () => void) {
    this.requestTurn = requestTurn;
  }

  hasTimeForCostlyRead(): boolean {
    if (this.costlyReadsMs < COSTLY_READS_MS_PER_TURN) return true;
    this.requestTurn();
    return false;
  }

  flushLater(connection: Scheduled): void {
    this.#dirty.push(connection);
  }

  resumeLater(connection: Scheduled): void {
    this.#blocked.add(connection);
  }

  /** Lets the connections that had to stop reading try again, and writes each one's replies once. */
  endTurn(): void {
    this.costlyReadsMs = 0;
    if (this.#blocked.size > 0) {
      // Each turn another goes first, since the first may use up what the turn has to share.
      const blocked = [...this.#blocked];
      blocked.push(blocked.shift() as Scheduled);
      this.#blocked.clear();
      for (const connection of blocked) connection.resume();
    }
    const dirty = this.#dirty;
    this.#dirty = [];
    for (const connection of dirty) connection.flush();
  }
}
