/** A throwaway folder in which the manual's code finds every package, as a reader's would. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { entriesOf, ROOT } from "../../scripts/workspace.ts";

export function makeProject(t: TestContext, files: Record<string, string>): string {
  const folder = mkdtempSync(join(tmpdir(), "pocketzoo-docs-"));
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  mkdirSync(join(folder, "node_modules"));
  const links = {
    pocketzoo: ".",
    "@pocketzoo": "test/node_modules/@pocketzoo",
    "@types": "node_modules/@types",
    tsx: "node_modules/tsx",
  };
  for (const [name, target] of Object.entries(links)) {
    symlinkSync(join(ROOT, target), join(folder, "node_modules", name), "junction");
  }
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

/** Checks the files against the packages' source, since only packing builds their declarations. */
export function typeCheck(t: TestContext, files: Record<string, string>): { status: number | null; output: string } {
  const paths = Object.entries(entriesOf("all")).map(([entry, source]) => [
    entry === "index" ? "pocketzoo" : `pocketzoo/${entry}`,
    [source],
  ]);
  const config = {
    extends: join(ROOT, "tsconfig.json"),
    include: Object.keys(files),
    // Most snippets are JavaScript, which has no annotations.
    compilerOptions: {
      paths: Object.fromEntries(paths),
      noImplicitAny: false,
      useUnknownInCatchVariables: false,
      declaration: false,
      isolatedDeclarations: false,
    },
  };
  const cwd = makeProject(t, { ...files, "tsconfig.json": JSON.stringify(config) });
  const compiler = join(ROOT, "node_modules/typescript/bin/tsc");
  const { status, stdout, stderr } = spawnSync(process.execPath, [compiler, "--noErrorTruncation"], {
    cwd,
    encoding: "utf8",
  });
  return { status, output: stdout + stderr };
}
