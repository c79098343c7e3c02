import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { describe, test } from "node:test";
import { joinEnsemble } from "@pocketzoo/peer";
import { PATIENTLY, recordingLogger } from "../support/peers.ts";
import { Group, newAddress, untilProblem } from "./group.ts";

const SECRET = "the right secret of this test";

test("bad options are refused, and the message names the cause", async () => {
  const cases = [
    [{ discover: undefined }, /discover is undefined/],
    [{ discover: "app" }, /discover must be "name:port"/],
    [{ discover: [] }, /a list of 1 to 1024/],
    [{ discover: ["127.0.0.1:1", 7] }, /discover\[1\]/],
    [{ discover: () => [] }, /is a function, so give this replica's own address/],
    [{ discover: ["127.0.0.1:1", "127.0.0.1:2"] }, /several ports/],
    [{ discover: "app:2888" }, /Give every peer the same secret/],
    [{ discover: "app:2888", address: "0.0.0.0:2888", secret: SECRET }, /cannot reach this replica/],
    [{ voters: 3 }, /voters needs discover/],
  ];
  for (const [options, message] of cases) {
    await assert.rejects(joinEnsemble({ memory: true, ...options }), { code: "INVALID_OPTION", message });
  }
});

describe("bad discovery", { concurrency: 4 }, () => {
  test("a function that throws or returns rubbish founds nothing, and harms no member", async (t) => {
    const group = new Group(t, { voters: 1 });
    let discover = () => Promise.reject(new Error("no token"));
    const peer = await group.join({ discover: () => discover() });
    await untilProblem(peer, /the discover function threw \(no token\)/);
    for (const [answer, pattern] of [
      [undefined, /returned undefined, not a list/],
      [["10.0.0.1"], /a list with '10.0.0.1', which is not "host:port"/],
      [Array(2000).fill("127.0.0.1:1"), /2000 addresses, and the most is 1024/],
    ]) {
      discover = () => answer;
      await untilProblem(peer, pattern);
    }
    discover = () => [...group.listed];
    await peer.ready(PATIENTLY);
    const failed = new Promise((resolve) => {
      discover = () => resolve(undefined);
    });
    await failed;
    await (await peer.connect()).create("/served", "");
  });

  test("a function that hangs is aborted", async (t) => {
    const signals = [];
    const peer = await new Group(t).join({ discover: ({ signal }) => new Promise(() => signals.push(signal)) });
    await untilProblem(peer, /did not answer within 5000 ms/);
    assert.ok(signals[0].aborted);
  });

  test("a name that does not resolve founds nothing", async (t) => {
    const address = await newAddress();
    // A label that is too long fails without a query.
    const discover = [address, `${"x".repeat(70)}.invalid:2888`];
    const peer = await new Group(t).join({ address, discover, voters: 1, secret: SECRET });
    await untilProblem(peer, /the name x+\.invalid does not resolve/);
    assert.equal(peer.role, "looking");
  });

  test("a stranger on a listed port is named", async (t) => {
    const [group, address] = [new Group(t), await newAddress()];
    const server = createServer((socket) =>
      socket
        .on("error", () => {})
        .resume()
        .end("HTTP/1.1 400 Bad Request\r\n\r\n"),
    );
    await once(server.listen(Number(address.split(":")[1]), "127.0.0.1"), "listening");
    t.after(() => server.close());
    group.listed.add(address);
    const peer = await group.join({ voters: 1 });
    await untilProblem(peer, new RegExp(`${address} does not answer \\(it does not speak Pocketzoo's peer protocol`));
    assert.equal(peer.role, "looking");
  });

  test("a wrong secret and an unlisted replica are told so, and are not admitted", async (t) => {
    const { logger, logged } = recordingLogger();
    const group = new Group(t, { voters: 1, secret: SECRET });
    const [member] = await group.joinReady(1, { logger });
    const wrong = await group.join({ secret: "the wrong secret of this test" });
    await untilProblem(wrong, /check that both peers have the same secret/);
    await logged(/did not prove this ensemble's secret/);
    const unlisted = await new Group(t).join({ secret: SECRET, discover: [group.optionsOf(member).address] });
    await untilProblem(unlisted, /Discovery does not list this replica/);
    assert.equal((await member.status()).members.length, 1);
    await (await member.connect()).create("/served", "");
  });
});
