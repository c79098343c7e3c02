import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { filesUnder, ROOT } from "../../scripts/workspace.ts";
import { deadLinks } from "../docs/pages.ts";
import { assertKeepsWritesThroughKill } from "../support/key-value.ts";
import {
  assertCompiles,
  assertJobDone,
  assertWellFormed,
  copyExample,
  install,
  installedNames,
  newFolder,
  node,
  packRoot,
  run,
  TYPE_TOOLS,
} from "./project.ts";

const tarball = await packRoot();
const project = await install(tarball);
const dist = join(project, "node_modules", "pocketzoo", "dist");

/** The third-party packages in these files, from the path that esbuild writes above each module. */
function bundledPackages(files) {
  const text = files.map((file) => readFileSync(file, "utf8")).join("\n");
  return [...new Set(text.match(/(?<=^ *\/\/ .*node_modules\/)(?!\.pnpm)(@[^/]+\/)?[^/]+/gm))];
}

/** A module and all that loading it loads. */
function loadedBy(entry) {
  const files = new Set([entry]);
  for (const file of files) {
    for (const [, path] of readFileSync(file, "utf8").matchAll(/^(?:import|.* from) "(\.[^"]+)";$/gm)) {
      files.add(join(dirname(file), path));
    }
  }
  return [...files];
}

function copyKeyValueExample(folder) {
  const source = readFileSync(join(ROOT, "examples", "key-value.ts"), "utf8");
  writeFileSync(join(folder, "key-value.ts"), source.replace("@pocketzoo/replication", "pocketzoo/replication"));
}

test("the tarball passes publint and Are the Types Wrong", () => assertWellFormed(tarball));

test("the tarball installs nothing else", async () => {
  assert.deepEqual(await installedNames(project), ["pocketzoo"]);
});

test("the tarball holds the manual, with no dead link", () => {
  const root = dirname(dist);
  const pages = filesUnder(root).flatMap((file) => (file.endsWith(".md") ? relative(root, file) : []));
  assert.ok(pages.includes(join("docs", "guide.md")));
  assert.deepEqual(deadLinks(pages, root), []);
});

test("the job runs with import", async () => assertJobDone(await node(project, "import.mjs")));

test("the job runs with require", async () => assertJobDone(await node(project, "require.cjs")));

test("pocketzoo/replication runs the key-value example", async (t) => {
  copyKeyValueExample(project);
  await assertKeepsWritesThroughKill(t, project);
});

test("the command is installed", async () => {
  const { stdout } = await run(project, "npx", ["--no", "--", "pocketzoo", "--help"]);
  assert.match(stdout, /serve/);
});

test("the data commands, which are bundled apart, read what a peer wrote", async () => {
  const program = `
    const peer = await (await import("pocketzoo")).startPeer({ dataDir: "data" });
    await peer.ready();
    await peer.close();`;
  await node(project, "--input-type=module", "--eval", program);
  await node(project, join(dist, "cli.js"), "verify", "data");
});

test("importing pocketzoo loads no third-party code into the application's thread", () => {
  assert.deepEqual(bundledPackages(loadedBy(join(dist, "index.js"))), []);
});

test("the cron parser is loaded when a job needs it", async () => {
  const program = `
    const { schedule, startPeer } = await import("pocketzoo");
    const peer = await startPeer({ memory: true });
    await schedule(await peer.connect(), "/job", { cron: "@daily" }, () => {});
    await peer.close();`;
  await node(project, "--input-type=module", "--eval", program);
  assert.ok(bundledPackages(filesUnder(dist)).includes("croner"));
});

test("serve loads neither the tree nor what only other commands need into the main thread", () => {
  const files = loadedBy(filesUnder(dist).find((file) => basename(file).startsWith("serve-")));
  assert.deepEqual(bundledPackages(files).toSorted(), ["properties-file", "unbash"]);
  for (const file of files) assert.ok(!readFileSync(file, "utf8").includes("// packages/core/src/tree.ts"), file);
});

test("each bundled package's licence is in the notices", () => {
  const notices = readFileSync(join(dist, "THIRD-PARTY-NOTICES.txt"), "utf8");
  const bundled = bundledPackages(filesUnder(dist));
  assert.ok(bundled.includes("prom-client"));
  // msgpackr is inside the workers' strings.
  for (const name of [...bundled, "msgpackr"]) assert.match(notices, new RegExp(`^${name} \\d`, "m"));
});

test("the types compile, imported and required", async () => {
  const typed = await install(tarball, ...TYPE_TOOLS);
  const program = `
    import { startPeer } from "pocketzoo";
    import { startReplica } from "pocketzoo/replication";
    export * as http from "pocketzoo/http";
    export * as testing from "pocketzoo/testing";
    // @ts-expect-error: were the types lost, this would compile
    startPeer({ dataDir: 1 });
    // @ts-expect-error: it needs a machine
    startReplica({ memory: true });`;
  for (const file of ["typed.mts", "typed.cts"]) writeFileSync(join(typed, file), program);
  copyExample(typed, "demo.ts");
  copyKeyValueExample(typed);
  await assertCompiles(typed, ["typed.mts", "typed.cts", "demo.ts", "key-value.ts"]);
});

test("installed from git, the committed code builds itself and runs the job", async () => {
  const clone = newFolder();
  await run(ROOT, "git", ["clone", "--quiet", ".", clone]);
  const fromGit = await install(`git+${pathToFileURL(clone)}`);
  assertJobDone(await node(fromGit, "import.mjs"));
  assert.deepEqual(await installedNames(fromGit), ["pocketzoo"]);
});
