/** A program that delays the links between peers. Its argument is a `RelayPlan`, in JSON. */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";

export interface RelayPlan {
  /** By peer id. Each is taken on 127.0.0.1, and passed on to the same port of `peerHost`. */
  readonly ports: Readonly<Record<number, number>>;
  readonly peerHost: string;
  /** Each way. */
  readonly nearMs: number;
  readonly farMs: number;
  readonly farId: number;
}

/** Where a link's first frame names its sender. */
const SENDER_OFFSET = 12;
/** Timers count whole milliseconds, so the last of a wait is slept in steps this long. */
const STEP_MS = 0.05;
const TIMER_MS_MIN = 2;

const { ports, peerHost, nearMs, farMs, farId }: RelayPlan = JSON.parse(process.argv[2] as string);
const neverSet = new Int32Array(new SharedArrayBuffer(4));
/** Sorted by time. */
const delayed: { readonly dueMs: number; readonly send: () => void }[] = [];
let cancelWake = (): void => {};

function sendDue(): void {
  cancelWake();
  while (delayed[0] && delayed[0].dueMs <= performance.now()) delayed.shift()?.send();
  if (!delayed[0]) return;
  const leftMs = delayed[0].dueMs - performance.now();
  if (leftMs >= TIMER_MS_MIN) {
    const timer = setTimeout(sendDue, leftMs - 1);
    cancelWake = () => clearTimeout(timer);
    return;
  }
  const immediate = setImmediate(() => {
    Atomics.wait(neverSet, 0, 0, Math.min(leftMs, STEP_MS));
    sendDue();
  });
  cancelWake = () => clearImmediate(immediate);
}

function forward(from: Socket, to: Socket, delayMs: number): void {
  from.on("data", (bytes) => {
    const dueMs = performance.now() + delayMs;
    const at = delayed.findLastIndex((each) => each.dueMs <= dueMs) + 1;
    delayed.splice(at, 0, { dueMs, send: () => to.write(bytes) });
    sendDue();
  });
  from.on("error", () => {}).on("close", () => to.destroy());
}

for (const [id, port] of Object.entries(ports)) {
  const server = createServer({ noDelay: true }, (dialler) => {
    dialler.on("error", () => {});
    dialler.once("data", (hello: Buffer) => {
      const delayMs = [Number(id), hello.readInt32BE(SENDER_OFFSET)].includes(farId) ? farMs : nearMs;
      const peer = connect({ host: peerHost, port, noDelay: true });
      peer.write(hello);
      forward(dialler, peer, delayMs);
      forward(peer, dialler, delayMs);
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
}
process.send?.("listening");
