import { ErrorCode, errorForCode, Writer } from "@pocketzoo/protocol";
import type { Disk, Recovery } from "@pocketzoo/storage";
import { InvalidOptionError, Queue } from "@pocketzoo/utilities";
import type { MemberChange } from "@pocketzoo/zab";
import {
  InvalidCommandError,
  MachineVersionError,
  OutcomeUnknownError,
  PeerClosedError,
  TooManyCommandsError,
} from "../../errors.ts";
import type { Environment } from "../environment.ts";
import type { ReplicatorOwner } from "../replicator.ts";
import { Replicator } from "../replicator.ts";
import type { ReplicationSettings } from "../settings.ts";
import type { Context } from "../writes/submitter.ts";
import { type Callers, refuseLeftOut, type Settler } from "./answers.ts";
import type { StateMachine } from "./application.ts";
import { CommandMachine } from "./command-machine.ts";
import type { MembershipRequest } from "./command-preparer.ts";
import { COMMAND_DEPTH_MAX } from "./encoding/formats.ts";
import { SeriesWriter, withoutEscapes } from "./encoding/series.ts";

export const COMMAND_BYTES_MAX: number = 1024 * 1024;
/** Past either, `submit` and `sync` are refused until some have been answered. */
const PENDING_CALLS_MAX = 1_000_000;
const PENDING_BYTES_MAX = 256 * 1024 * 1024;
/** Commands travel together until they are this many bytes, or the turn ends. */
const SERIES_BYTES = 64 * 1024;

const NO_CHANGE: Context = [null];

interface Request extends Callers {
  readonly context: Context;
  /** Null for a change. */
  readonly series: Uint8Array | null;
  readonly commandCount: number;
}

/** The replica of an application's state machine, without I/O. */
export class ReplicaLogic implements ReplicatorOwner<Callers> {
  readonly replicator: Replicator<Callers>;
  readonly machine: CommandMachine;
  readonly #series = new SeriesWriter(COMMAND_DEPTH_MAX);
  #commands: Settler[] = [];
  #syncs: Settler[] = [];
  /** They go to the submitter only while it can send them, so a snapshot's install hides as few as possible. */
  readonly #held = new Queue<Request>();
  #heldBytes = 0;
  #pendingCount = 0;
  #onIdle: (() => void) | undefined;

  /** Reads what the disk holds. */
  static open(
    disk: Disk,
    settings: ReplicationSettings,
    environment: Environment,
    application: StateMachine,
  ): { logic: ReplicaLogic; recovery: Recovery } {
    const machine = new CommandMachine(application);
    const { replicator, recovery } = Replicator.open(disk, settings, environment, machine);
    machine.checkVersionOf(recovery.stored);
    return { logic: new ReplicaLogic(replicator, machine), recovery };
  }

  private constructor(replicator: Replicator<Callers>, machine: CommandMachine) {
    this.replicator = replicator;
    this.machine = machine;
    replicator.listener = {
      turnStarted: () => this.#submitHeld(),
      turnEnded: () => this.#endTurn(),
      restored: (abandoned) => this.#abandon(abandoned),
    };
  }

  submit(command: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#checkRoom();
      try {
        this.#series.add(command, COMMAND_BYTES_MAX);
      } catch (cause) {
        throw new InvalidCommandError(`The command was not sent: ${(cause as Error).message}.`, { cause });
      }
      this.#commands.push({ resolve, reject });
      this.#pendingCount++;
      if (this.#series.bytes >= SERIES_BYTES) this.#endSeries();
      this.replicator.turns.request();
    });
  }

  /** A commit is a fresh round of a quorum, so whatever was acknowledged before this call is applied when it resolves. */
  sync(): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.#checkRoom();
      this.#syncs.push({ resolve, reject });
      this.#pendingCount++;
      this.replicator.turns.request();
    });
  }

  async reconfigure(change: MemberChange): Promise<boolean> {
    await this.#ask(change, (refusal, settler) => {
      if (refusal !== null) return settler.reject(refusalError(refusal));
      this.replicator.whenReconfigured((failure) => (failure ? settler.reject(failure) : settler.resolve(undefined)));
    });
    return true;
  }

  /** A version holds for a whole batch, so the commands that were submitted before this call go first. */
  async raiseVersion(): Promise<unknown> {
    const { machine } = this;
    const isRaised = (): boolean => (machine.version ?? 0) >= machine.codeVersion;
    await this.sync();
    if (isRaised()) return;
    return this.#ask({ joining: [], leaving: [], version: machine.codeVersion }, (refusal, { resolve, reject }) => {
      if (isRaised()) return resolve(undefined);
      const reason = refusal?.startsWith("peer")
        ? refusal
        : `peer ${this.replicator.state.leader} runs an earlier release`;
      reject(
        new MachineVersionError(
          `The version was not raised to ${machine.codeVersion}: ${reason}. Try again once every member runs that code.`,
        ),
      );
    });
  }

  /** Resolves once nothing waits for an answer, or no leader could give one. */
  idle(): Promise<void> {
    return new Promise((resolve) => {
      this.#onIdle = resolve;
      this.replicator.turns.request();
    });
  }

  /** Rejects every call that has no answer yet. */
  rejectAll(error: Error): void {
    this.#endSeries();
    const applied = new OutcomeUnknownError(
      `The command reached apply, but its outcome is unconfirmed. ${error.message}`,
      {
        cause: error,
      },
    );
    for (const { settlers, commandCount } of this.machine.answers.abandon()) {
      for (const [at, { reject }] of settlers.entries())
        reject(at < commandCount && error instanceof PeerClosedError ? applied : error);
    }
    for (const { settlers } of [...this.replicator.submitter.abandon(), ...this.#held.toArray()]) {
      for (const { reject } of settlers) reject(error);
    }
    this.#onIdle?.();
  }

  close(): void {
    this.replicator.close();
  }

  #submitHeld(): void {
    this.#endSeries();
    while (this.#held.length > 0 && !this.replicator.submitter.isFull) {
      const request = this.#held.shift() as Request;
      this.#heldBytes -= request.series?.length ?? 0;
      if (!request.onVerdict) this.#pendingCount -= request.settlers.length;
      const sent = this.replicator.hasPeerOfVersion2 ? forVersion2(request) : request;
      const bytes = sent.series ? new Writer().buffer(sent.series).take() : Buffer.alloc(0);
      this.replicator.submitter.submit(sent.context, sent, bytes);
    }
  }

  #endTurn(): void {
    const { isServing, submitter, turns } = this.replicator;
    const { answers } = this.machine;
    // A leader of format version 2 records nothing.
    if (!answers.isEmpty && this.replicator.hasLeaderOfVersion2) answers.give();
    else this.machine.answerRecorded();
    if (isServing && this.#held.length > 0 && !submitter.isFull) turns.request();
    if (!isServing || (this.#pendingCount === 0 && submitter.isEmpty && answers.isEmpty)) this.#onIdle?.();
  }

  /** A sync changes nothing, so it is simply made again. */
  #abandon(abandoned: Callers[]): void {
    const error = new OutcomeUnknownError(
      "This replica fell behind and caught up from a snapshot. The command was applied once or not at all: read the state to tell.",
    );
    for (const { settlers, commandCount } of [...this.machine.answers.abandon(), ...(abandoned as Request[])]) {
      for (const { reject } of settlers.slice(0, commandCount)) reject(error);
      for (const settler of settlers.slice(commandCount)) this.#syncs.push(settler);
      this.#pendingCount += settlers.length - commandCount;
    }
  }

  #ask(change: MembershipRequest, answer: (refusal: string | null, settler: Settler) => void): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const settler = { resolve, reject };
      const onVerdict = (refusal: string | null): void => answer(refusal, settler);
      this.#endSeries();
      this.#held.push({ context: [change], series: null, commandCount: 1, settlers: [settler], onVerdict });
      this.replicator.turns.request();
    });
  }

  #checkRoom(): void {
    if (this.#pendingCount < PENDING_CALLS_MAX && this.#heldBytes < PENDING_BYTES_MAX) return;
    throw new TooManyCommandsError(
      `${this.#pendingCount} calls wait to be sent already. This one was not: await some first.`,
    );
  }

  #endSeries(): void {
    const commandCount = this.#commands.length;
    if (commandCount + this.#syncs.length === 0) return;
    const series = this.#series.take();
    this.#held.push({ context: NO_CHANGE, series, commandCount, settlers: this.#commands.concat(this.#syncs) });
    this.#heldBytes += series.length;
    this.#commands = [];
    this.#syncs = [];
  }
}

/** Refuses the commands that a peer of format version 2 would change. If that peer leads, nobody else will. */
function forVersion2(request: Request): Request {
  if (!request.series) return request;
  const { series, leftOut } = withoutEscapes(request.series);
  const settlers = refuseLeftOut(request.settlers, leftOut);
  return { ...request, series, settlers, commandCount: request.commandCount - leftOut.length };
}

function refusalError(refusal: string): Error {
  if (refusal === "in progress") return errorForCode(ErrorCode.reconfigInProgress);
  if (refusal === "automatic") return errorForCode(ErrorCode.reconfigDisabled);
  if (refusal === "no quorum") return errorForCode(ErrorCode.newConfigNoQuorum);
  return new InvalidOptionError(`The membership was not changed: ${refusal}.`);
}
