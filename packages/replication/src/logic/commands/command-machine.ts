import { decode } from "@pocketzoo/transport";
import type { SnapshotSink } from "@pocketzoo/zab";
import { type Entry, invariant, type SnapshotSource, type Stored, type Zxid } from "@pocketzoo/zab";
import { CommandRefusedError, MachineVersionError } from "../../errors.ts";
import { type Machine, type Preparer, sinkInto, snapshotSourceOf, type Term } from "../machine.ts";
import type { Batch } from "../writes/batch.ts";
import type { Callers } from "./answers.ts";
import { Answers, copyOfResult, refuseLeftOut } from "./answers.ts";
import { Application, type MachineContext, type StateMachine } from "./application.ts";
import { CommandPreparer } from "./command-preparer.ts";
import { REFUSED, summaryOf } from "./encoding/digest.ts";
import {
  asBatchBody,
  BLANK,
  decodeSnapshot,
  encodeSnapshot,
  encodeSnapshotOfVersion2,
  type LeftOut,
  type Outcome,
  type Snapshot,
  valuesOf,
} from "./encoding/formats.ts";
import { readSeries } from "./encoding/series.ts";
import { OutcomeChecker } from "./outcomes.ts";

interface OpenBatch {
  readonly zxid: Zxid;
  readonly outcomes: readonly Outcome[];
  readonly leftOut: LeftOut | undefined;
  at: number;
}

/**
 * Puts an application's `StateMachine` on the write path. A request is a series of commands with its length in front, or
 * a `Change` in its context.
 */
export class CommandMachine implements Machine<Callers> {
  readonly answers: Answers = new Answers();
  readonly #application: Application;
  /** Taking it shows a faulty `snapshot` at the first start. */
  readonly #initial: readonly Uint8Array[];
  /** Has the ensemble's version. Undefined until its first batch. */
  #context: MachineContext | undefined;
  #outcomes = new OutcomeChecker([]);
  #batch: OpenBatch | undefined;

  constructor(machine: StateMachine) {
    this.#application = new Application(machine);
    this.#initial = this.#application.snapshot({ version: this.codeVersion });
  }

  get codeVersion(): number {
    return this.#application.version;
  }

  /** The ensemble's, as far as this replica has applied its log. Null until the first batch. */
  get version(): number | null {
    return this.#context?.version ?? null;
  }

  /** The next start may run other code, which must not apply the same commands again. */
  get isSavedAtClose(): boolean {
    return this.version !== null;
  }

  /** Throws if the committed entries, which have yet to be applied, are for later code. */
  checkVersionOf({ entries, committed }: Stored): void {
    const payload = entries.findLast((entry) => entry.payload && entry.zxid <= committed)?.payload;
    if (payload) this.#checkVersion(asBatchBody(decode<Batch>(payload).slice(1))[2] ?? 1);
  }

  snapshot(): SnapshotSource {
    const context = this.#context;
    if (!context) return snapshotSourceOf(encodeSnapshot(BLANK));
    const series = this.#application.snapshot(context);
    return snapshotSourceOf(encodeSnapshot({ ...BLANK, ...context, unrecorded: this.#outcomes.records(), series }));
  }

  snapshotOfVersion2(): SnapshotSource | undefined {
    const chunks = encodeSnapshotOfVersion2(this.#application.snapshot(this.#context ?? { version: 1 }));
    return chunks && snapshotSourceOf(chunks);
  }

  restore(): SnapshotSink {
    return sinkInto((chunks) => this.#restore(decodeSnapshot(chunks)));
  }

  beginBatch(body: readonly unknown[], { zxid }: Pick<Entry, "zxid">): void {
    const [, outcomes, version = 1, records, leftOut] = asBatchBody(body);
    invariant(version >= (this.version ?? 1), "an ensemble's version never falls");
    if (version !== this.version) this.#context = { version: this.#checkVersion(version) };
    if (!records) this.#outcomes.trim();
    for (const record of records ?? []) this.#outcomes.check(record);
    this.#batch = { zxid, outcomes, leftOut, at: 0 };
  }

  applyNext(callers: Callers | undefined): void {
    const batch = this.#batch;
    const outcome = batch?.outcomes[batch.at++];
    if (!batch || !outcome || typeof outcome === "string") {
      callers?.onVerdict?.(outcome as string | null);
      return;
    }
    const results: unknown[] = [];
    const digests = readSeries(outcome).map((command) => this.#apply(command, callers && results));
    this.#outcomes.add(batch.zxid, outcome, digests);
    if (!callers) return;
    const leftOut = batch.leftOut?.[batch.at - 1];
    const settlers = leftOut ? refuseLeftOut(callers.settlers, leftOut) : callers.settlers;
    this.answers.add({ zxid: batch.zxid, settlers, results, digests });
  }

  /** Call after the entries of a turn. */
  answerRecorded(): void {
    this.answers.give(this.#outcomes.oldestZxid);
  }

  prepare(term: Term): Preparer {
    return new CommandPreparer({ term, outcomes: this.#outcomes, version: this.version });
  }

  /** Adds the outcome to `results`, and returns its digest. */
  #apply(command: unknown, results: unknown[] | undefined): number {
    try {
      const result = this.#application.apply(command, this.#context as MachineContext);
      const { digest, isSmall } = summaryOf(result);
      results?.push(isSmall ? copyOfResult(result) : result);
      return digest;
    } catch (error) {
      if (!(error instanceof CommandRefusedError)) throw error;
      results?.push(error);
      return REFUSED;
    }
  }

  #restore({ version, unrecorded, series, batches }: Snapshot): void {
    const context = version === null ? undefined : { version: this.#checkVersion(version) };
    this.#application.restore(valuesOf(context ? series : this.#initial), context ?? { version: this.codeVersion });
    this.#context = context;
    this.#outcomes = new OutcomeChecker(unrecorded);
    for (const [zxid, body] of batches) {
      this.beginBatch(body, { zxid });
      for (let left = body[1].length; left > 0; left--) this.applyNext(undefined);
    }
  }

  #checkVersion(version: number): number {
    if (version <= this.codeVersion) return version;
    throw new MachineVersionError(
      `The ensemble is at version ${version}, and this code's machine.version is ${this.codeVersion}. ` +
        `The data is intact: start the replica with the code of version ${version} or later.`,
    );
  }
}
