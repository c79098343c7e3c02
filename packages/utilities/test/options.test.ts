import assert from "node:assert/strict";
import { test } from "node:test";
import { abortSignal, flag, integer, object, oneOf, text, timeout, validateOptions } from "../src/index.ts";

const RULES = {
  size: integer(1, 9),
  role: oneOf("voter", false),
  memory: flag,
  waitMs: timeout,
  signal: abortSignal,
  tls: object({ key: text, passphrase: text }, "key"),
};

test("valid options pass, and undefined means absent", () => {
  const options = { size: 9, role: false, memory: undefined, waitMs: Infinity, tls: { key: "k" } };
  assert.doesNotThrow(() => validateOptions(options, RULES));
});

test("a message names the option and the fault, and shows no text that was given", () => {
  const cases = [
    [null, /^The options must be an object, not null\. Pass \{ size, role/],
    [{ sise: 1 }, /^There is no option "sise"\. The options are size, role/],
    [{ constructor: 1 }, /no option "constructor"/],
    [{ size: 10 }, /^size must be a whole number from 1 to 9, but it is 10\.$/],
    [{ size: "1" }, /but it is a string\.$/],
    [Object.create({ size: 0 }), /^size must be/],
    [{ role: "hunter2" }, /^role must be one of "voter", false\.$/],
    [{ memory: "hunter2" }, /^memory must be true or false, but it is a string\.$/],
    [{ waitMs: 0 }, /^waitMs must be/],
    [{ signal: new AbortController() }, /^signal must be an AbortSignal, but it is an object\.$/],
    [{ tls: [] }, /^tls must be an object, not a list/],
    [{ tls: {} }, /^tls\.key must be a string that is not empty, but it is undefined\.$/],
    [{ tls: { key: "k", cert: "c" } }, /no option "tls\.cert"/],
  ];
  for (const [options, message] of cases) {
    assert.throws(() => validateOptions(options, RULES), { code: "INVALID_OPTION", message });
  }
});
