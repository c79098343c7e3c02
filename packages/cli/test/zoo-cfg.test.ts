import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { readZooCfg } from "../src/config/zoo-cfg.ts";
import { folder } from "./command.ts";

const ALONE = "dataDir=$ROOT\nclientPort=2181\n";
const THREE = `${ALONE}syncLimit=5\nserver.1=localhost:1:2\nserver.2=localhost:3:4\nserver.3=[::1]:5:6\n`;
const JAAS = `${ALONE}java.security.auth.login.config=$ROOT/jaas\n`;

const read = (text, files = {}, env = {}) =>
  readZooCfg(join(folder({ "zoo.cfg": text, myid: " 2\r\n", ...files }), "zoo.cfg"), env);

test("the defaults are ZooKeeper's", () => {
  const { options: o, warnings } = read(THREE);
  assert.deepEqual(
    [o.id, o.clientHost, o.failureTimeoutMs, o.minSessionTimeoutMs, o.maxSessionTimeoutMs, o.sweepIntervalMs],
    [2, "*", 15_000, 6000, 60_000, 60_000],
  );
  assert.deepEqual(
    [o.limits.connectionsPerAddressMax, o.reconfigEnabled, o.ttlNodes, warnings],
    [60, false, false, []],
  );
});

test("a file may be untidy, and keep its servers in a dynamic file", () => {
  const { options, warnings } = read(
    "\ufeffdataDir $ROOT \r\ntickTime=1\r\ntickTime : 200\r\n! note\r\nsyncLimit=5\r\njute.maxbuffer=0x200000\r\n" +
      "4lw.commands.whitelist=ruok, \\\r\n  mntr\r\nforceSync=no\r\nsnapCount=5\r\ndynamicConfigFile=$ROOT/dynamic",
    { dynamic: "server.1=localhost\\:1\\:2\nserver.2=[::1]:3:4:OBSERVER;[::1]:2182\n" },
  );
  assert.deepEqual(options.peers[2], { address: "[::1]:3:4", role: "observer", clientAddress: "[::1]:2182" });
  assert.deepEqual([options.clientHost, options.clientPort, options.failureTimeoutMs], ["::1", 2182, 1000]);
  assert.deepEqual([options.fourLetterWords, options.limits.requestBytesMax], [["ruok", "mntr"], 2 ** 21]);
  assert.match(warnings.join("\n"), /forceSync=no.*\n.*: snapCount\.$/);
});

test("SASL users come from the JAAS file's Server section, if it has one", () => {
  const jaas = `/* x */ Server { // y\n a.DigestLoginModule required user_ann="p//;\\"w" user_bob=q; };`;
  assert.deepEqual(read(JAAS, { jaas }).options.saslUsers, { ann: 'p//;"w', bob: "q" });
  for (const jaas of ["", "Client { a.Krb5LoginModule required; };"]) {
    assert.equal(read(JAAS, { jaas }).options.saslUsers, undefined);
  }
});

test("links beyond loopback need a secret, from a file or the environment", () => {
  const [text, secret] = [`${THREE}server.4=zoo-4:1:2\n`, "0123456789abcdef"];
  assert.throws(() => read(text), /server\.4 .*pocketzoo\.secretFile.*POCKETZOO_SECRET/);
  assert.equal(read(text, {}, { POCKETZOO_SECRET: secret }).options.secret, secret);
  assert.equal(read(`${text}pocketzoo.secretFile=$ROOT/s`, { s: `${secret}\n` }).options.secret, secret);
});

test("what cannot be honoured is refused by name, and no password is quoted", () => {
  for (const [text, message, files] of [
    [`${THREE}group.1=1:2:3`, /group\.1 .*hierarchical/],
    [`${THREE}quorum.auth.enableSasl=true`, /quorum SASL/],
    [`${THREE}quorumListenOnAllIPs=true`, /quorumListenOnAllIPs/],
    [`${THREE}server.2=localhost:3:4;2182`, /disagree/],
    [THREE, /no server\.9/, { myid: "9" }],
    [`${ALONE}secureClientPort=1\nssl.keyStore.location=a.jks`, /JKS/],
    [`${ALONE}authProvider.1=com.example.Ldap`, /authProvider\.1/],
    [`${ALONE}sessionRequireClientSASLAuth=true`, /needs users/],
    [`${ALONE}sessionRequireClientSaslAuth=true`, /must be spelt sessionRequireClientSASLAuth/],
    [`${ALONE}dataLogDir=/log # fast disk`, /comment/],
    [JAAS, /Kerberos/, { jaas: "Server { com.sun.Krb5LoginModule required; };" }],
    [JAAS, /^(?!.*hunter).*line 2/, { jaas: 'Server { a.DigestLoginModule required\nuser_a "hunter2"; };' }],
  ]) {
    assert.throws(() => read(text, files), { code: "INVALID_OPTION", message });
  }
});
