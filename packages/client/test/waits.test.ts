import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { onAbort } from "@pocketzoo/utilities";

test("an abort runs the tasks that are still subscribed, through one listener, and later tasks at once", () => {
  const controller = new AbortController();
  const { signal } = controller;
  const ran = [];
  onAbort(signal, () => ran.push("unsubscribed alone"))();
  assert.equal(getEventListeners(signal, "abort").length, 0);
  onAbort(signal, () => ran.push("first"));
  onAbort(signal, () => ran.push("unsubscribed"))();
  onAbort(signal, () => ran.push("second"));
  assert.equal(getEventListeners(signal, "abort").length, 1);

  controller.abort();
  onAbort(signal, () => ran.push("late"));

  assert.deepEqual(ran, ["first", "second", "late"]);
});
