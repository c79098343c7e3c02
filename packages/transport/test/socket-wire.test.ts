import assert from "node:assert/strict";
import { connect } from "node:net";
import { test } from "node:test";
import { SocketWire } from "@pocketzoo/transport";
import { reservePort } from "../../../test/support/ports.ts";

test("a failed dial of a name with several addresses gives the reason for each", async () => {
  const addresses = ["127.0.0.1", "127.0.0.2"].map((address) => ({ address, family: 4 }));
  const port = await reservePort();
  const wire = new SocketWire(connect({ host: "zoo", port, lookup: (_, __, answer) => answer(null, addresses) }));

  const { message } = await new Promise((closed) => (wire.listener = { closed }));

  assert.equal(message, `connect ECONNREFUSED 127.0.0.1:${port}, connect ECONNREFUSED 127.0.0.2:${port}`);
});
