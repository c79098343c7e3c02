import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { LightSignal, onAbort } from "../src/index.ts";

test("a light signal runs the tasks that were not withdrawn, once, and keeps its first reason", () => {
  const signal = new LightSignal();
  const ran = [];
  onAbort(signal, () => ran.push(signal.reason));
  onAbort(signal, () => ran.push("withdrawn"))();

  signal.abort("first");
  signal.abort("second");
  onAbort(signal, () => ran.push("late"));

  assert.deepEqual(ran, ["first", "late"]);
  assert.throws(() => signal.throwIfAborted(), /first/);
});

test("a light signal serves code that knows only AbortSignal", async () => {
  const signal = new LightSignal();
  const heard = [];
  const removed = () => heard.push("removed");
  signal.addEventListener("abort", () => heard.push("listener"));
  signal.addEventListener("abort", removed);
  signal.removeEventListener("abort", removed);
  signal.onabort = () => heard.push("handler");
  const sleeping = sleep(60_000, undefined, { signal });

  signal.abort("enough");

  assert.deepEqual(heard, ["listener", "handler"]);
  await assert.rejects(sleeping, { name: "AbortError", cause: "enough" });
});

test("a light signal from another copy of the package ends this one's waits", async () => {
  const copy = await import("../src/light-signal.ts?copy");
  const signal = new copy.LightSignal();
  const ran = [];
  onAbort(signal, () => ran.push("kept"));
  onAbort(signal, () => ran.push("withdrawn"))();

  signal.abort("enough");

  assert.deepEqual([signal instanceof LightSignal, ran], [false, ["kept"]]);
});
