import assert from "node:assert/strict";
import { test } from "node:test";
import { connect, parseConnectString } from "../src/index.ts";
import { scripted } from "./scripted.ts";

test("a connect string has names, IPv6 addresses, default ports and a chroot", () => {
  assert.deepEqual(parseConnectString(" app-1:2182, [::1]:2183 ,[fe80::1%eth0],10.0.0.1,/app/prod\n"), {
    addresses: [
      { host: "app-1", port: 2182 },
      { host: "::1", port: 2183 },
      { host: "fe80::1%eth0", port: 2181 },
      { host: "10.0.0.1", port: 2181 },
    ],
    chroot: "/app/prod",
  });
});

test("a bad connect string is refused, without repeating a password", () => {
  const texts = [undefined, "", "/app", "::1", "[nope]:1", "a:0", "a:65536", "a:b", "a b", "zk://a", "ann:hunter2@a:1"];
  for (const text of texts) {
    assert.throws(
      () => parseConnectString(text),
      (error) => error.code === "INVALID_OPTION" && !/hunter2/.test(error.message),
    );
  }
});

test("a bad option is refused by name", async () => {
  const cases = {
    sessionTimeoutMs: "5000",
    connectTimeoutMs: 0,
    afterExpiry: "panic",
    session: { id: 1 },
    sasl: { user: "a" },
  };
  for (const [name, value] of Object.entries(cases)) {
    await assert.rejects(scripted({ [name]: value }), { code: "INVALID_OPTION", message: new RegExp(name) });
  }
  await assert.rejects(scripted({ chroot: "/app/" }), { code: "BAD_ARGUMENTS" });
});

test("unknown options, and options that are no object, are rejected", async () => {
  await assert.rejects(scripted({ sessionTimeout: 2000 }), { code: "INVALID_OPTION", message: /"sessionTimeout"/ });
  const { zk } = await scripted({ connectTimeoutMs: Number.POSITIVE_INFINITY });
  const cases = [
    [zk.set("/a", "", 7), /not a number.*version/],
    [zk.delete("/a", 0), /not a number/],
    [zk.setAcl("/a", [], { verison: 1 }), /"verison"/],
    [zk.create("/a", "", { ephemeal: true }), /"ephemeal"/],
    [zk.createWithStat("/a", "", null), /not null/],
    [zk.get("/a", () => {}), /not a function/],
    [zk.watch("/a", { recursiv: true }), /"recursiv"/],
    [zk.multi([{ type: "check", path: "/a", verison: 1 }]), /"verison"/],
    [zk.multiRead([{ type: "get", path: "/a", watch: true }]), /"watch"/],
    [zk.get("/a", AbortSignal.abort()), /not an AbortSignal/],
    [zk.set("/a", "", []), /not a list/],
    [zk.reconfig({ leavin: [1] }), /"leavin"/],
    ...[
      ["connected"],
      ["countDescendants", "/a"],
      ["getEphemerals", "/a"],
      ["sync", "/a"],
      ["multi", []],
      ["multiRead", []],
      ["getAcl", "/a"],
      ["addAuth", "digest", "a:b"],
      ["whoAmI"],
      ["checkWatches", "/a"],
      ["removeWatches", "/a"],
      ["getConfig"],
      ["reconfig", {}],
      ["close"],
    ].map(([method, ...args]) => [zk[method](...args, { timeoutMs: 1 }), /"timeoutMs"/]),
  ];
  await Promise.all(cases.map(([call, message]) => assert.rejects(call, { code: "INVALID_OPTION", message })));
});

test("an option of the wrong shape is refused by name", async () => {
  const wrong = { auth: { scheme: "digest", credential: "a:b" }, defaultAcl: "open", readOnly: "false" };
  for (const [name, value] of Object.entries(wrong)) {
    await assert.rejects(connect("127.0.0.1:1", { [name]: value }), { code: "INVALID_OPTION", message: RegExp(name) });
  }
});
