import assert from "node:assert/strict";

const SCALES = [1, 4];
const LAPSES = ["CONNECTION_LOSS", "LOCK_LOST", "SESSION_EXPIRED"];

/**
 * For a story in which a short session must stay alive, which a busy machine can rightly prevent. If it resolves with
 * false or meets a lapse, it is told again with its times multiplied by a larger `scale`. A failed assertion is final.
 */
export async function despiteStalls(story: (scale: number) => Promise<boolean>) {
  for (const scale of SCALES) {
    if (await story(scale).catch((error) => (LAPSES.includes(error.code) ? false : Promise.reject(error)))) return;
  }
  assert.fail("The session did not last, even with longer timeouts.");
}
