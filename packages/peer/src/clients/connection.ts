import { FrameSplitter, type Identity, MarshallingError, Reader, Writer } from "@pocketzoo/protocol";
import type { Wire, WireListener } from "@pocketzoo/transport";
import { describeLimit } from "../settings.ts";
import type { RequestContext } from "../state/tree-preparer.ts";
import { contextOf } from "../state/tree-preparer.ts";
import { Admission, type AdmissionParts } from "./admission.ts";
import type { Arrival, ServedClient } from "./client-state.ts";
import { type PipelineParts, RequestPipeline } from "./request-pipeline.ts";

const HANDSHAKE_BYTES_MAX = 1024;
/** Past either, the peer stops reading from this client until it has caught up. */
const UNSENT_BYTES_HIGH = 1024 * 1024;
const UNREAD_BYTES_HIGH = 256 * 1024;
/** Then the other connections get their turn. */
const REQUESTS_PER_TURN_MAX = 1024;

export type ConnectionParts = AdmissionParts & PipelineParts & { answerCommand(command: string): string };

/** One client's bytes: reads requests as fast as they can be served, and writes their replies once a turn. */
export class ClientConnection implements ServedClient, WireListener {
  readonly connectionId: number;
  readonly arrival: Arrival;
  readonly openedAtMs: number;
  readonly output: Writer = new Writer();
  state: ServedClient["state"] = "new";
  sessionId = 0;
  timeoutMs = 0;
  identities: readonly Identity[];
  context: RequestContext;
  /** A request arrived since the leader was last told. */
  isActive = false;
  receivedCount = 0;
  sentCount = 0;

  readonly #parts: ConnectionParts;
  readonly #onClosed: () => void;
  readonly #wire: Wire;
  readonly #admission: Admission;
  readonly #pipeline: RequestPipeline;
  readonly #input = new FrameSplitter(HANDSHAKE_BYTES_MAX);
  /** A request that was cut from the input but had to wait. */
  #held: Reader | undefined;
  #turnBudget = REQUESTS_PER_TURN_MAX;
  #isPaused = false;
  #isDirty = false;

  constructor(parts: ConnectionParts, connectionId: number, wire: Wire, arrival: Arrival, onClosed: () => void) {
    this.#parts = parts;
    this.#onClosed = onClosed;
    this.#wire = wire;
    this.#admission = new Admission(parts, this);
    this.#pipeline = new RequestPipeline(parts, this, this.#admission);
    this.connectionId = connectionId;
    this.arrival = arrival;
    this.identities = arrival.identities;
    this.context = contextOf(this);
    this.openedAtMs = parts.environment.monotonicMs();
    wire.listener = this;
  }

  get pendingCount(): number {
    return this.#pipeline.pendingWrites + this.#pipeline.waitingReads;
  }

  identify(sessionId: number, identities: readonly Identity[]): void {
    this.sessionId = sessionId;
    this.identities = identities;
    this.context = contextOf(this);
  }

  received(bytes: Buffer): void {
    this.#input.push(bytes);
    if (this.arrival.renewer) this.arrival.renewer.heardAtMs = this.#parts.environment.monotonicMs();
    this.#read();
  }

  drained(): void {
    this.#read();
  }

  closed(): void {
    this.#end();
  }

  /** Carries on in a later turn, after reading had to stop. */
  resume(): void {
    this.#turnBudget = REQUESTS_PER_TURN_MAX;
    this.#read();
  }

  notified(): void {
    this.sentCount++;
    this.#parts.traffic.sent++;
    if (this.#isDirty) return;
    this.#isDirty = true;
    this.#parts.scheduler.flushLater(this);
  }

  flush(): void {
    this.#isDirty = false;
    if (this.output.length === 0 || this.state === "closed") return;
    if (this.#wire.unsentBytes > this.#parts.settings.clients.unsentBytesMax)
      this.#refuse(`it does not read its replies (unsentBytesMax is ${this.#parts.settings.clients.unsentBytesMax})`);
    else if (this.#wire.write(this.output.take())) this.output.recycle();
  }

  flushIfFull(): void {
    if (this.output.length > UNSENT_BYTES_HIGH) this.flush();
  }

  /** Sends what was answered, and ends. */
  close(): void {
    if (this.state === "closed") return;
    if (this.output.length > 0) this.#wire.write(this.output.take());
    this.#end();
  }

  #read(): void {
    if (this.state === "closed") return;
    let isBlocked: boolean;
    try {
      if (this.state === "new") this.#readOpening();
      isBlocked = this.state !== "new" && this.#readRequests();
    } catch (error) {
      if (!(error instanceof MarshallingError)) throw error;
      this.flush();
      const { clients } = this.#parts.settings;
      const isTooLarge = this.state !== "new" && (this.#input.peekLength() ?? 0) > clients.requestBytesMax;
      this.#refuse(isTooLarge ? `${error.message} (${describeLimit(clients, "requestBytesMax")})` : error.message);
      return;
    }
    this.flush();
    if ((this.state as ClientConnection["state"]) === "closed") return;
    if (isBlocked) this.#parts.scheduler.resumeLater(this);
    const shouldPause = isBlocked && this.#input.unreadBytes > UNREAD_BYTES_HIGH;
    if (shouldPause === this.#isPaused) return;
    this.#isPaused = shouldPause;
    if (shouldPause) this.#wire.pause();
    else this.#wire.resume();
  }

  #readOpening(): void {
    const command = commandOf(this.#input.peekLength());
    if (command !== undefined) {
      this.output.raw(Buffer.from(this.#parts.answerCommand(command)));
      this.close();
      return;
    }
    const frame = this.#input.next();
    if (!frame) return;
    this.#input.frameBytesMax = this.#parts.settings.clients.requestBytesMax;
    this.#admission.handshake(frame);
  }

  /** Returns whether it stopped with input left over. */
  #readRequests(): boolean {
    const { settings, environment, availability, scheduler, traffic } = this.#parts;
    const { pendingRequestsMax } = settings.clients;
    const outputRoom = UNSENT_BYTES_HIGH - this.#wire.unsentBytes;
    const startedAtMs = environment.monotonicMs();
    const sentBefore = this.sentCount;
    let isBlocked = false;
    while (this.#held || this.#input.unreadBytes > 0) {
      const mayServe = this.state === "open" ? availability.isServing : this.state === "readOnly";
      isBlocked = !mayServe || this.#pipeline.pendingWrites >= pendingRequestsMax || outputRoom <= 0;
      if (isBlocked) break;
      isBlocked = --this.#turnBudget < 0 || this.output.length > outputRoom;
      if (isBlocked) {
        scheduler.requestTurn();
        break;
      }
      const frame = this.#held ?? this.#input.next();
      if (!frame) break;
      const start = frame.offset;
      this.isActive = true;
      isBlocked = !this.#pipeline.take(frame);
      this.#held = isBlocked ? new Reader(frame.source, start, frame.end) : undefined;
      if (isBlocked) break;
      this.receivedCount++;
      traffic.received++;
    }
    const answered = this.sentCount - sentBefore;
    traffic.sent += answered;
    if (answered > 0) traffic.readLatency.observe(environment.monotonicMs() - startedAtMs, answered);
    return isBlocked;
  }

  #refuse(reason: string): void {
    const client = this.arrival.remote?.host ?? "in-process";
    this.#parts.environment.log("warn", `Closed a client's connection: ${reason}`, { client });
    this.#end();
  }

  #end(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.#wire.close();
    this.#parts.machine.tree.forget(this);
    this.#onClosed();
  }
}

/** The four-letter command that a connection's first bytes spell, if they are not a length. */
function commandOf(prefix: number | undefined): string | undefined {
  if (prefix === undefined || prefix < 0x61000000) return undefined;
  const command = String.fromCharCode(prefix >>> 24, (prefix >> 16) & 0xff, (prefix >> 8) & 0xff, prefix & 0xff);
  return /^[a-z]{4}$/.test(command) ? command : undefined;
}
