import assert from "node:assert/strict";
import { test } from "node:test";
import { repeatedNames } from "../../scripts/repeated-names.ts";

const beside = (text) => repeatedNames(new Map(Object.entries({ "a.ts": "export class Feed {}", "b.ts": text })));

test("a name that two files export is reported with both, whatever kind of thing it is", () => {
  for (const kind of ["abstract class", "interface", "type", "const", "let", "function", "async function*"]) {
    assert.match(beside(`\nexport ${kind} Feed `).join(), /^Feed is declared in a\.ts and b\.ts/, kind);
  }
});

test("re-exports, private names and overloads declare nothing twice", () => {
  for (const text of [
    'export { Feed } from "./a.ts";\nexport type { Feed as Stream } from "./a.ts";',
    "class Feed {}\nexport class FeedReader {}",
    "export function read(): void;\nexport function read(count?: number): void {}",
  ]) {
    assert.deepEqual(beside(text), [], text);
  }
});
