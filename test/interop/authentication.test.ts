import assert from "node:assert/strict";
import { test } from "node:test";
import { AuthFailedError, connect, digestAclEntry, NoAuthError, PocketzooError } from "@pocketzoo/client";
import { digestProofs, ErrorCode, Opcode, readDirectives, SASL_REALM, Writer } from "@pocketzoo/protocol";
import { newAuthority } from "./support/certificates.ts";
import { soloPeer, tcpClient } from "./support/peers.ts";
import { RawConnection } from "./support/raw.ts";

const saslUsers = { ann: "first", 'zoë "z"': "pässwörd", 李: "密码" };
const only = (scheme, id) => ({ acl: [{ permissions: 31, scheme, id }] });
const READ_ROOT = new Writer().string("/").bool(false).take();

async function session(t, port) {
  const raw = new RawConnection(port);
  t.after(() => raw.close());
  await raw.greet({});
  return raw;
}

const sendToken = (raw, token) => raw.call(Opcode.sasl, new Writer().string(token).take());

/** Asks for a challenge, and returns the response that these credentials give. */
async function respond(raw, user, password) {
  const nonce = readDirectives((await sendToken(raw, "")).body.buffer()).get("nonce");
  const { response } = digestProofs({ user, password, realm: SASL_REALM, nonce, cnonce: "c" });
  return `charset=utf-8,username="${user}",nonce="${nonce}",cnonce="c",response=${response}`;
}

async function assertRefused(raw, reply, code) {
  assert.equal((await reply).code, code);
  assert.equal(await raw.next(), undefined, "the connection stays open");
}

test("a SASL login gives its user's rights and no one else's", async (t) => {
  const { port } = await soloPeer(t, { saslUsers });
  const stranger = await tcpClient(t, port);
  for (const [index, [user, password]] of Object.entries(saslUsers).entries()) {
    const zk = await tcpClient(t, port, { sasl: { user, password } });
    await zk.create(`/${index}`, "secret", only("auth", ""));
    assert.deepEqual((await zk.getAcl(`/${index}`)).acl, only("sasl", user).acl);
    await assert.rejects(stranger.get(`/${index}`), NoAuthError);
    if (index > 0) await assert.rejects(zk.get("/0"), NoAuthError);
  }
  await assert.rejects(tcpClient(t, port, { sasl: { user: "ann", password: "second" } }), AuthFailedError);
});

test("SASL refuses unknown users, replays and malformed tokens, and logs no secret", async (t) => {
  const logged = [];
  const log = (fields, message) => logged.push(JSON.stringify([fields, message]));
  const { port } = await soloPeer(t, { saslUsers, logger: { debug: log, info: log, warn: log, error: log } });
  const honest = await session(t, port);
  const overheard = await respond(honest, "ann", "first");
  assert.match((await sendToken(honest, overheard)).body.string(), /^rspauth=[0-9a-f]{32}$/);
  await assertRefused(honest, sendToken(honest, overheard), ErrorCode.authFailed);

  const attempts = [
    (raw) => respond(raw, "nobody", ""),
    (raw) => respond(raw, "constructor", String(Object)),
    (raw) => respond(raw, "ann", "first").then(() => overheard),
    (raw) => respond(raw, "ann", "first").then(() => null),
    (raw) => respond(raw, "ann", "first").then(() => `username="${"\\".repeat(500_000)}`),
    () => "a Kerberos ticket",
  ];
  for (const attempt of attempts) {
    const raw = await session(t, port);
    await assertRefused(raw, sendToken(raw, await attempt(raw)), ErrorCode.authFailed);
  }
  assert.ok(logged.some((line) => line.includes("Refused a SASL login")));
  assert.doesNotMatch(logged.join(), /first|response=/);
});

test("requireAuthentication turns away all but clients that logged in, and this process's", async (t) => {
  const { peer, port } = await soloPeer(t, { saslUsers, requireAuthentication: true });
  const preparations = [
    () => {},
    (raw) => raw.call(Opcode.auth, new Writer().int(0).string("digest").string("any:thing").take()),
    (raw) => respond(raw, "ann", "first"),
  ];
  for (const prepare of preparations) {
    const raw = await session(t, port);
    await prepare(raw);
    await assertRefused(raw, raw.call(Opcode.getData, READ_ROOT), ErrorCode.authRequired);
  }
  const guesser = await session(t, port);
  await assertRefused(guesser, sendToken(guesser, await respond(guesser, "ann", "guess")), ErrorCode.authRequired);

  await (await tcpClient(t, port, { sasl: { user: "ann", password: "first" } })).create("/in", "here");
  assert.equal(`${(await (await peer.connect()).get("/in")).data}`, "here");
});

test("the super digest passes every ACL, and its user with another password none", async (t) => {
  const { port } = await soloPeer(t, { superDigest: digestAclEntry("root", "right").id });
  const as = (credential) => tcpClient(t, port, { auth: [{ scheme: "digest", credential }] });
  await (await as("ann:first")).create("/private", "secret", only("auth", ""));
  await assert.rejects((await as("root:wrong")).get("/private"), NoAuthError);
  assert.equal(`${(await (await as("root:right")).get("/private")).data}`, "secret");
});

test("over TLS, x509 ACLs go by the certificate's subject and ip ACLs by the address", async (t) => {
  const { ca, issue } = newAuthority("ours");
  const { peer } = await soloPeer(t, {
    secureClientPort: 0,
    clientTls: { ...issue(["CN", "peer"]), ca, clientAuth: "want" },
  });
  const as = (keys) => tcpClient(t, peer.secureClientPort, { tls: { ...keys, ca } });
  const subject = [
    ["O", "Acme, Inc"],
    ["CN", "billing"],
  ];
  const billing = await as(issue(...subject));
  await billing.create("/billing", "ledger", only("x509", String.raw`CN=billing,O=Acme\, Inc`));
  assert.equal(`${(await billing.get("/billing")).data}`, "ledger");

  const lookalike = issue(["CN", "billing,O=Acme, Inc"]);
  for (const keys of [issue(["CN", "search"]), lookalike, newAuthority("theirs").issue(...subject), {}]) {
    await assert.rejects((await as(keys)).get("/billing"), NoAuthError);
  }

  await billing.create("/near", "", only("ip", "127.0.0.0/8"));
  await billing.create("/far", "", only("ip", "127.0.0.2"));
  await billing.get("/near");
  await assert.rejects(billing.get("/far"), NoAuthError);
});

test("a TLS port that needs certificates admits only its authority's", async (t) => {
  const { ca, issue } = newAuthority("ours");
  const { peer } = await soloPeer(t, {
    secureClientPort: 0,
    clientTls: { ...issue(["CN", "peer"]), ca },
    requireAuthentication: true,
  });
  const zk = await tcpClient(t, peer.secureClientPort, { tls: { ...issue(["CN", "app"]), ca } });
  assert.deepEqual((await zk.whoAmI()).at(-1), { scheme: "x509", id: "CN=app" });
  const refusals = [{}, newAuthority("theirs").issue(["CN", "app"])].map((keys) =>
    assert.rejects(
      connect(`127.0.0.1:${peer.secureClientPort}`, { tls: { ...keys, ca }, connectTimeoutMs: 300 }),
      PocketzooError,
    ),
  );
  await Promise.all(refusals);
  assert.equal((await peer.metrics()).sessions, 1);
});
