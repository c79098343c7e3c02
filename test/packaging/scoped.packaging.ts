import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startPeer } from "@pocketzoo/peer";
import { packageNames, readManifest, SCOPE } from "../../scripts/workspace.ts";
import { assertKeepsWritesThroughKill } from "../support/key-value.ts";
import {
  assertCompiles,
  assertJobDone,
  assertWellFormed,
  copyExample,
  install,
  installedNames,
  node,
  packScoped,
  run,
  TYPE_TOOLS,
  tool,
} from "./project.ts";

const tarballs = await packScoped();
const names = packageNames().filter((name) => name !== "all");
const everything = await install(...Object.values(tarballs), ...TYPE_TOOLS);

const installedDirectory = (name) => join(everything, "node_modules", SCOPE, name);
const specifiers = names.flatMap((name) =>
  Object.keys(readManifest(installedDirectory(name)).exports)
    .filter((subpath) => subpath !== "./package.json")
    .map((subpath) => SCOPE + name + subpath.slice(1)),
);

for (const name of names) {
  test(`${SCOPE}${name} is well formed and has exact dependencies`, async () => {
    await assertWellFormed(tarballs[name]);
    const { dependencies = {} } = readManifest(installedDirectory(name));
    for (const version of Object.values(dependencies)) assert.match(version, /^\d+\.\d+\.\d+$/);
  });
}

test("import and require give the same module for every entry", async () => {
  const program = `
    for (const name of ${JSON.stringify(specifiers)}) {
      import(name).then((imported) => assert.deepStrictEqual({ ...require(name) }, { ...imported }));
    }`;
  await node(everything, "--eval", program);
});

test("the types of every entry compile", async () => {
  const program = specifiers.map((specifier, index) => `export * as entry${index} from "${specifier}";`);
  writeFileSync(join(everything, "typed.ts"), program.join("\n"));
  await assertCompiles(everything, ["typed.ts"]);
});

test("the peer keeps the licence of what its workers embed", () => {
  assert.match(
    readFileSync(join(installedDirectory("peer"), "dist", "THIRD-PARTY-NOTICES.txt"), "utf8"),
    /^msgpackr /m,
  );
});

test("the command is installed", async () => {
  assert.match((await run(everything, "npx", ["--no", "--", "pocketzoo", "--help"])).stdout, /serve/);
});

test("the job runs on the scoped packages", async () => assertJobDone(await node(everything, "scoped.mjs")));

test("the job runs without msgpackr's native part", async () => {
  const project = await install("--omit=optional", ...Object.values(tarballs));
  await assert.rejects(node(project, "--eval", 'require("msgpackr-extract")'), /Cannot find module 'msgpackr-extract'/);
  assertJobDone(await node(project, "scoped.mjs"));
});

async function runAlone(packages, example, ...args) {
  const project = await install(...packages.map((name) => tarballs[name]));
  const thirdParties = packages.includes("recipes") ? ["croner"] : [];
  assert.deepEqual(await installedNames(project), [...packages.map((name) => SCOPE + name).sort(), ...thirdParties]);
  copyExample(project, example);
  const { stdout, stderr } = await tool(project, "tsx", example, ...args);
  assert.equal(stderr, "");
  return stdout;
}

test("core runs its example with only protocol and utilities", async () => {
  assert.match(await runAlone(["core", "protocol", "utilities"], "core-alone.ts"), /\S/);
});

test("zab runs its example alone", async () => {
  assert.match(await runAlone(["zab"], "zab-alone.ts"), /\S/);
});

test("replication runs its example without the tree, and keeps every write when its leader is killed", async (t) => {
  const packages = ["protocol", "replication", "storage", "transport", "utilities", "zab"];
  const project = await install(...packages.map((name) => tarballs[name]), ...TYPE_TOOLS);
  const installed = (await installedNames(project)).filter((name) => name.startsWith(SCOPE));
  assert.deepEqual(
    installed,
    packages.map((name) => SCOPE + name),
  );
  copyExample(project, "key-value.ts");
  await assertCompiles(project, ["key-value.ts"]);
  await assertKeepsWritesThroughKill(t, project);
});

test("client and recipes run their example with only protocol, utilities and the cron parser", async (t) => {
  const peer = await startPeer({ memory: true, clientPort: 0 });
  t.after(() => peer.close());
  await peer.ready();
  const stdout = await runAlone(
    ["client", "recipes", "protocol", "utilities"],
    "any-zookeeper.ts",
    `127.0.0.1:${peer.clientPort}`,
  );
  assert.match(stdout, /\S/);
});
