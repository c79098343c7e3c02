import assert from "node:assert/strict";
import { test } from "node:test";
import { folderCycles, peerBoundaryProblems } from "../../scripts/boundaries.ts";

const sourcesOf = (files: Record<string, string>) => new Map(Object.entries(files));

test("the peer may import 25 of replication's internals, types included, and no more", () => {
  const names = (from: number, to: number) => Array.from({ length: to - from }, (_, at) => `name${from + at}`);
  const problemsWith = (count: number) =>
    peerBoundaryProblems(
      sourcesOf({
        "peer/src/a.ts": `import {\n  ${names(0, 20).join(",\n  type ")},\n} from "@pocketzoo/replication/internals";`,
        "peer/src/b.ts": `export type { ${names(10, count).join(", ")} } from "@pocketzoo/replication/internals";`,
        "cli/src/a.ts": 'import { other } from "@pocketzoo/replication/internals";',
      }),
    );
  assert.deepEqual(problemsWith(25), []);
  assert.match(problemsWith(26).join(), /more than 25 .*name25/);
});

test("the peer takes only types from zab and storage, and names its imports", () => {
  const problemsOf = (text: string) => peerBoundaryProblems(sourcesOf({ "peer/src/a.ts": text })).join();
  assert.equal(problemsOf('import type { Zxid } from "@pocketzoo/zab";'), "");
  assert.match(problemsOf('import { epochOf, type Zxid } from "@pocketzoo/zab";'), /only types/);
  assert.match(problemsOf('export { Store } from "@pocketzoo/storage";'), /only types/);
  assert.match(problemsOf('import * as all from "@pocketzoo/replication/internals";'), /name each import/);
});

test("folders that import each other are named, however many lie between", () => {
  const files = {
    "p/src/a/one.ts": 'import { x } from "../b/deep/one.ts";\nimport { y } from "../top.ts";',
    "p/src/b/two.ts": 'import type { Z } from "../c/one.ts";',
    "p/src/top.ts": 'import { x } from "./a/two.ts";',
  };
  assert.deepEqual(folderCycles(sourcesOf(files)), []);
  assert.deepEqual(folderCycles(sourcesOf({ ...files, "p/src/c/two.ts": 'export * from "../a/two.ts";' })), [
    "These folders import each other: p/src/a, p/src/b, p/src/c.",
  ]);
});
