import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Namespaces } from "./namespaces.ts";

const SCENARIO = fileURLToPath(new URL("namespaces-scenario.ts", import.meta.url));

for (const security of ["secret", "certificates"]) {
  test(`hosts linked with ${security} survive partitions, new addresses, restarts and resizing`, async (t) => {
    const prefix = `pocketzoo-${randomBytes(4).toString("hex")}`;
    const namespaces = new Namespaces(prefix);
    t.after(() => namespaces.remove());
    namespaces.create();

    const [command, ...args] = [...namespaces.on("hub"), process.execPath, "--import", "tsx", SCENARIO];
    const scenario = spawn(command, [...args, prefix, security], { stdio: "inherit" });

    assert.deepEqual(await once(scenario, "exit"), [0, null]);
  });
}
