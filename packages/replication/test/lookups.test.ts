import assert from "node:assert/strict";
import dns from "node:dns";
import { once } from "node:events";
import { syncBuiltinESMExports } from "node:module";
import { createServer } from "node:net";
import { test } from "node:test";
import { sharedLookupSlot } from "@pocketzoo/utilities";
import { LinkNetwork } from "../src/node/network/link-network.ts";
import { aliasesOf } from "../src/node/network/resolver.ts";

for (const linkSecurity of [null, { secret: "sixteen characters or more" }]) {
  test(`redials of a ${linkSecurity ? "TLS" : "plain"} link share one lookup`, async (t) => {
    const server = createServer().listen(0, "127.0.0.1");
    t.after(() => server.close());
    await once(server, "listening");
    const lookup = t.mock.method(dns, "lookup", (_host, _options, callback) => {
      setImmediate(callback, null, [{ address: "127.0.0.1", family: 4 }]);
    });
    syncBuiltinESMExports();
    const network = new LinkNetwork(() => {}, sharedLookupSlot());
    await network.open({ listening: null, security: linkSecurity });
    const address = `localhost:${server.address().port}`;

    for (let dial = 0; dial < 20; dial++) network.dial(2, address).close();
    const wire = network.dial(2, address);
    const [socket] = await once(server, "connection");
    wire.close();
    socket.destroy();

    assert.equal(lookup.mock.callCount(), 1);
  });
}

test("a listed address is a replica's alias only on its own machine and port, in the other IP version", () => {
  const listing = { addresses: ["127.0.0.1:1", "127.0.0.1:2", "192.0.2.1:1", "[::1]:1"], hosts: [] };
  assert.deepEqual(aliasesOf(listing, { host: "::1", port: 1 }), ["127.0.0.1:1"]);
  assert.deepEqual(aliasesOf(listing, { port: 1 }), []);
});
