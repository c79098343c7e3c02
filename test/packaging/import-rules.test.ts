import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { importCycles } from "../../scripts/import-cycles.ts";
import { clockProblems, importProblems } from "../../scripts/import-rules.ts";
import { ROOT } from "../../scripts/workspace.ts";

const DEPENDENCIES = ["@pocketzoo/protocol", "@pocketzoo/peer", "msgpackr"];

const REFUSED = [
  ["zab/src/a.ts", 'import type {\n  Reader,\n} from "@pocketzoo/protocol";', /zab may import no package/],
  ["client/src/a.ts", 'export * from "@pocketzoo/peer/logic";', /client may import utilities, protocol/],
  ["core/src/a.ts", 'import "node:fs";', /does no I\/O/],
  ["peer/src/clients/a.ts", 'const net = await import("node:net");', /does no I\/O/],
  ["peer/src/clients/a.ts", 'import { Wire } from "../worker/wire.ts";', /imports only its like/],
  ["recipes/src/a.ts", 'import { Queue } from "../../utilities/src/queue.ts";', /outside recipes\/src/],
  ["core/src/a.ts", 'import { pack } from "msgpackr";', /no third-party dependency/],
  ["peer/src/clients/a.ts", 'import { readFileSync } from "fs";', /not among the package's dependencies/],
];
for (const [file, text, problem] of REFUSED) {
  test(`the import check refuses ${JSON.stringify(text)} in ${file}`, () => {
    assert.match(importProblems(file, text, DEPENDENCIES).join(), problem);
  });
}

test("the import check accepts what points the right way, and skips comments", () => {
  const text = [
    'import { createHash } from "node:crypto";',
    'import { Reader } from "@pocketzoo/protocol";',
    'import { pack } from "msgpackr";',
    'import { Link } from "./link.ts";',
    '/** As in: await import("node:fs") */',
  ].join("\n");
  assert.deepEqual(importProblems("peer/src/clients/a.ts", text, DEPENDENCIES), []);
});

for (const [closing, isCycle] of [
  ["", false],
  ['import { a } from "./a.ts";', true],
  ['import type { A } from "./a.ts";', true],
  ['export type { A } from "./a.ts";', true],
  ['await import("./a.ts");', true],
]) {
  test(`a chain of imports that ends in ${JSON.stringify(closing)} is ${isCycle ? "a" : "no"} cycle`, (t) => {
    const root = mkdtempSync(join(tmpdir(), "pocketzoo-cycles-"));
    t.after(() => rmSync(root, { recursive: true }));
    for (const name of ["biome.json", ".gitignore"]) copyFileSync(join(ROOT, name), join(root, name));
    mkdirSync(join(root, "src"));
    writeFileSync(join(root, "src/a.ts"), 'import "./b.ts";\nimport "./c.ts";');
    writeFileSync(join(root, "src/b.ts"), 'import "./c.ts";');
    writeFileSync(join(root, "src/c.ts"), closing);

    const report = importCycles(root, ["src"]);

    if (isCycle) assert.match(report, /resolves to src.b\.ts\s+.* imports src.c\.ts\s+.* imports src.a\.ts/);
    else assert.equal(report, undefined);
  });
}

test("only the clock module and the command may use what test runners fake", () => {
  const uses = ["process.hrtime.bigint();", "process.nextTick(f);", "AbortSignal.timeout(1);", 'import "node:timers";'];
  for (const text of uses) {
    assert.match(clockProblems("client/src/a.ts", text).join(), /test runners fake it/);
    assert.deepEqual(clockProblems("client/src/a.ts", `// ${text}`), []);
    assert.deepEqual(clockProblems("utilities/src/clock.ts", text), []);
    assert.deepEqual(clockProblems("cli/src/a.ts", text), []);
  }
});
