/** `run-bundled.ts PROGRAM [arguments]` runs a long computation. Edits to the source do not reach one that has begun. */
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { bundlePrograms } from "./bundle-programs.ts";

const [program = "", ...rest] = process.argv.slice(2);
const bundles = await bundlePrograms([resolve(program)]);
const flags = ["--max-semi-space-size=64", "--enable-source-maps"];
process.exitCode = spawnSync(process.execPath, [...flags, ...bundles, ...rest], { stdio: "inherit" }).status ?? 1;
