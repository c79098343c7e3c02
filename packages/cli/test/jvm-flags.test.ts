// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are shell scripts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ShellVariables } from "../src/config/jvm/shell-variables.ts";
import { readZooCfg } from "../src/config/zoo-cfg.ts";
import { exits, folder, json } from "./command.ts";

const DIGEST = "super:D/InIHSb7yEEbrWz8b9l71RjZJU=";
const SUPER = `-Dzookeeper.DigestAuthenticationProvider.superDigest=${DIGEST}`;
const SASL = "-Dzookeeper.sessionRequireClientSASLAuth=true";
const FILES = {
  "zoo.cfg": "dataDir=$ROOT\nclientPort=2181\n",
  jaas: 'Server { a.DigestLoginModule required user_ann="pw"; };',
};

const read = (files, env = {}) => readZooCfg(join(folder({ ...FILES, ...files }), "zoo.cfg"), env);

test("flags are read from every variable and file that a start script uses", () => {
  const names =
    "JVMFLAGS SERVER_JVMFLAGS JAVA_OPTS KAFKA_OPTS EXTRA_ARGS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS";
  for (const name of names.split(" ")) {
    assert.equal(read({}, { [name]: `-Xmx1g ${SUPER}` }).options.superDigest, DIGEST, name);
    assert.equal(readZooCfg(undefined, { [name]: SUPER }).options.superDigest, DIGEST, name);
    for (const file of ["java.env", "zookeeper-env.sh", "environment"]) {
      assert.equal(read({ [file]: `export ${name}="${SUPER}"` }).options.superDigest, DIGEST, `${name} in ${file}`);
    }
  }
  assert.equal(read({}, { ZOOCFGDIR: folder({ "java.env": `JVMFLAGS=${SUPER}` }) }).options.superDigest, DIGEST);
  assert.equal(read({}, { ZOO_CFG_EXTRA: `a=b ${SUPER.slice(12)}` }).options.superDigest, DIGEST);
  assert.equal(read({}, { CLIENT_JVMFLAGS: SUPER }).options.superDigest, undefined);
});

test("a java.env may be written in any of the usual ways", () => {
  const jaas = "-Djava.security.auth.login.config";
  for (const script of [
    `\ufeff#!/bin/sh\r\n# it's a note\r\nexport JVMFLAGS="-Xmx1g \\\r\n  ${jaas}=$ROOT/jaas \\\r\n  ${SASL}" # why\r\n`,
    `JVMFLAGS='${SASL}\n${jaas}==file://$ROOT/jaas'; export JVMFLAGS`,
    `A=${SASL} B=${jaas}\nJVMFLAGS="$JVMFLAGS \${A}"\nJVMFLAGS+=" $B=$ZOOCFGDIR/jaas"`,
    `: \${CONF:=$ROOT}\nJVMFLAGS="\${JVMFLAGS:-${SASL}} ${jaas}=\${CONF}/jaas"`,
    `FLAGS=(\n  ${SASL} # on\n  "${jaas}=$ROOT/jaas"\n)\nSERVER_JVMFLAGS="\${FLAGS[*]}"`,
    `[ -f $ROOT/none ] && . $ROOT/none\nsource "$ZOOCFGDIR/more"\nJVMFLAGS="$MORE ${jaas}=$ROOT/jaas"`,
    `ulimit -n 4096 2>/dev/null\nif [ -z "$HEAP" ]; then\n HEAP=-Xmx1g\nfi\ncase $(uname) in\n Linux) GC=-XX:+UseG1GC;;\nesac\n` +
      `JVMFLAGS="$HEAP $GC -Xloggc:gc-$(date +%F).log -Dzookeeper.log.dir=$LOGS -cp $CP ${SASL} ${jaas}=$ROOT/jaas"`,
  ]) {
    const { options } = read({ "java.env": script, more: `MORE=${SASL}` });
    assert.deepEqual([options.requireAuthentication, options.saslUsers], [["sasl"], { ann: "pw" }], script);
  }
});

test("zoo.cfg overrides a flag, and a later flag an earlier one", () => {
  const words = (value) => `-Dzookeeper.4lw.commands.whitelist=${value}`;
  const env = { JAVA_TOOL_OPTIONS: words('"ruok, conf"'), SERVER_JVMFLAGS: words("mntr"), JVMFLAGS: words("stat") };
  assert.deepEqual(read({}, { JAVA_TOOL_OPTIONS: env.JAVA_TOOL_OPTIONS }).options.fourLetterWords, ["ruok", "conf"]);
  assert.deepEqual(read({}, env).options.fourLetterWords, ["stat"]);
  const { options, warnings } = read({ "zoo.cfg": `${FILES["zoo.cfg"]}4lw.commands.whitelist=isro` }, env);
  assert.deepEqual(options.fourLetterWords, ["isro"]);
  assert.match(warnings.join(), /overrides the one from the variable JVMFLAGS/);
  assert.throws(() => read({}, { ...env, JAVA_OPTS: words("*") }), /JVMFLAGS and the variable JAVA_OPTS/);
  assert.equal(read({}, { JVMFLAGS: "-Dzookeeper.dataLogDir=/old" }).options.dataLogDir.includes("old"), false);
});

test("what cannot be honoured or understood is refused by name, and no value is quoted", () => {
  for (const [script, message] of [
    [`JVMFLAGS=${SASL}`, /needs users.*JVMFLAGS in .*java\.env/],
    ["JVMFLAGS=-Dzookeeper.quorum.auth.enableSasl=true", /quorum SASL.*java\.env/],
    ["JVMFLAGS=-Djava.security.krb5.conf=/etc/krb5.conf", /Kerberos.*java\.env/],
    ["JVMFLAGS=-Dzookeeper.SASLAuthenticationProvider.superPassword=hunter2", /superPassword.*java\.env/],
    ["JVMFLAGS=-Dzookeeper.authProvider.1=com.example.Ldap", /authProvider\.1.*java\.env/],
    ["JVMFLAGS=-Dzookeeper.skipAcl=no", /must be spelt skipACL.*java\.env/],
    ["JVMFLAGS=-Dzookeeper.sessionRequireClientSASLAuth=$REQUIRED", /unset variable.*java\.env/],
    [`if true; then JVMFLAGS=${SUPER}; fi`, /superDigest depends on.*java\.env/],
    [`JVMFLAGS=${SUPER}\ntest -f x &&\n unset JVMFLAGS`, /superDigest depends on/],
    [`JVMFLAGS=${SUPER}\ntest -f x || return\nJVMFLAGS=`, /superDigest depends on/],
    [`JVMFLAGS=${SUPER}\nJVMFLAGS= true`, /superDigest depends on/],
    [`JVMFLAGS=${SUPER}\nJVMFLAGS= | cat`, /superDigest depends on/],
    [`JVMFLAGS=${SUPER}\nJVMFLAGS= &`, /superDigest depends on/],
    [`F=-Xmx1g\nfor F in ${SUPER}; do JVMFLAGS=$F; done`, /Flag 1 /],
    [`F=(-Xmx1g)\nF[1]=${SUPER}\nJVMFLAGS="\${F[*]}"`, /Flag 1 /],
    ['F=(-Dzookeeper.{a,sessionRequireClientSASLAuth}=true)\nJVMFLAGS="${F[*]}"', /Flag 1 /],
    [`if true; then\n  cat <<END\nEND\nfi`, /Line 2 .*here-document/],
    ["A=-Xmx1g\nJVMFLAGS=$A\\\nB", /Flag 1 /],
    ["A=1\n(A=2) hunter2", /Line 2 .*not valid shell/],
    ['JVMFLAGS="-Xmx1g $(cat hunter2)"', /Flag 2 of JVMFLAGS in .*java\.env/],
    ['JVMFLAGS="`cat flags` $SECURITY"', /Flag 1 of JVMFLAGS/],
    ["JVMFLAGS=@flags", /Flag 1 .* from a file/],
    [`JVMFLAGS="-Xmx1g\\\n${SUPER}"`, /Flag 1 .*-Dname=value/],
    [`JVMFLAGS="\u2013${SUPER.slice(1)}"`, /Flag 1 .*-Dname=value/],
    ['JVMFLAGS="-Dzookeeper.ssl.keyStore.password=a hunter2"', /Flag 2 /],
    [`\nJVMFLAGS=-Xmx1g ${SUPER}`, /Line 2 of .*java\.env/],
    [`JVMFLAGS = "${SUPER}"`, /Line 1 /],
    [`export JVMFLAGS=-Xmx1g ${SUPER}`, /Line 1 /],
    [`\nJVMFLAGS="${SUPER}\n\n`, /Line 2 .*never closed/],
    ['eval "$(vault env)"', /runs eval/],
    [`add() { JVMFLAGS=${SUPER}; }\nJVMFLAGS=\nadd`, /Line 3 .*runs add/],
    [". $ROOT/java.env", /loop/],
    [`JVMFLAGS=-Xmx1g\n${'JVMFLAGS="$JVMFLAGS $JVMFLAGS"\n'.repeat(64)}`, /Flag 1 /],
    [`A=${"${A:-".repeat(10_000)}`, /nested/],
  ]) {
    assert.throws(() => read({ "java.env": script }), { code: "INVALID_OPTION", message }, script.slice(0, 200));
    assert.throws(() => read({ "java.env": script }), { message: /^(?!.*(hunter2|InIHS))/ });
  }
});

test("random assignments give what sh gives", () => {
  let state = 7;
  const pick = (items) => {
    state = (state * 48_271) % 2_147_483_647;
    return items[state % items.length];
  };
  const anywhere = ["x", "-Da=b", "$A/", "${B}", "${C:-d}", "${A:+e}", "\\$", "\\\\", '\\"', "\\\n", "\\q", "y#"];
  const some = (items) => Array.from({ length: pick([0, 1, 2, 3]) }, () => pick(items)).join("");
  const part = () =>
    pick([some(anywhere), `"${some([...anywhere, " ", "'", "\n", ";"])}"`, `'${some([...anywhere, " "])}'`]);
  for (let round = 0; round < 50; round++) {
    const lines = Array.from({ length: 6 }, () => `${pick(["", "export "])}${pick([..."ABC"])}=${part()}${part()} # z`);
    const path = join(folder({ script: lines.join("\n") }), "script");
    const env = { A: "a", B: "", C: "" };
    const variables = new ShellVariables(env, []);
    variables.source(path);
    const expected = execFileSync("/bin/sh", ["-c", '. "$0"; printf "%s|%s|%s" "$A" "$B" "$C"', path], { env });
    assert.equal([..."ABC"].map((name) => variables.get(name)).join("|"), String(expected), lines.join("\n"));
  }
});

test("serve --check shows and refuses what serve would, and runs nothing from java.env", async () => {
  const script = `touch $ROOT/ran\nJVMFLAGS="-Xmx$(touch $ROOT/ran) ${SASL} -Djava.security.auth.login.config=$ROOT/jaas"`;
  const root = folder({ ...FILES, "java.env": script });
  const args = ["serve", join(root, "zoo.cfg"), "--check"];
  assert.deepEqual((await json(args)).requireAuthentication, ["sasl"]);
  assert.equal(existsSync(join(root, "ran")), false);
  assert.match((await exits(2, args, { env: { KAFKA_OPTS: "-Dzookeeper.superUser=ann" } })).stderr, /KAFKA_OPTS/);
});
