import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";

/** Starts three peers, writes under a lock, closes, restarts and reads. The process must then end by itself. */
export async function runJob({ startEnsemble, withLock, NoNodeError }) {
  const dataDir = mkdtempSync("zoo-");
  const first = await startEnsemble({ size: 3, dataDir });
  const writer = await first.connect();
  await withLock(writer, "/lock", () => writer.create("/answer", "forty-two"));
  await first.close();

  const second = await startEnsemble({ size: 3, dataDir });
  const reader = await second.connect();
  await assert.rejects(reader.get("/missing"), (error) => error instanceof NoNodeError && error.name === "NoNodeError");
  console.log(`read ${(await reader.get("/answer")).data}`);
  await second.close();
}
