import assert from "node:assert/strict";
import { test } from "node:test";
import { MessageChannel } from "node:worker_threads";
import type { Wire } from "@pocketzoo/transport";
import { PortMultiplexer } from "@pocketzoo/transport";

const BYTES = 1024 * 1024;

test("a paused wire gives its sender no credit until it is resumed", async (t) => {
  const { port1, port2 } = new MessageChannel();
  let sender: Wire;
  new PortMultiplexer(port2, {
    accept(wire) {
      sender = wire;
      wire.listener = { received: (bytes) => wire.write(bytes), closed() {}, drained() {} };
    },
  });
  const multiplexer = new PortMultiplexer(port1);
  t.after(() => multiplexer.close());
  const wire = multiplexer.open(undefined);
  const echo = (length) =>
    new Promise((received) => {
      wire.listener = { received, closed() {}, drained() {} };
      wire.write(Buffer.alloc(length));
    });

  wire.pause();
  await echo(BYTES);
  await echo(1);
  assert.equal(sender.unsentBytes, BYTES + 1);

  wire.resume();
  await echo(1);
  assert.equal(sender.unsentBytes, 2);
});
