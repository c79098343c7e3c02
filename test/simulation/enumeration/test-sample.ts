import { test } from "node:test";
import { runSequence } from "./sequence.ts";
import { everyPair, formatSequence, randomSequence } from "./sequences.ts";

export function testSample({ every, from, seeds }: { every: number; from: number; seeds: number[] }) {
  test(`one pair in ${every}, and ${seeds.length} random sequences, keep every promise`, async () => {
    const pairs = everyPair().filter((_, at) => at % every === from);
    for (const sequence of [...pairs, ...seeds.map(randomSequence)]) {
      await runSequence(sequence).catch((cause) => Promise.reject(new Error(formatSequence(sequence), { cause })));
    }
  });
}
