import assert from "node:assert/strict";
import { test } from "node:test";
import * as protocol from "../src/index.ts";

const { ErrorCode, errorForCode, NodeExistsError, NoNodeError, PocketzooError } = protocol;

test("each wire code has a class of its own, exported under the error's name", () => {
  const errors = Object.values(ErrorCode)
    .filter((code) => code !== ErrorCode.ok)
    .map((code) => errorForCode(code));
  assert.equal(new Set(errors.map(({ code }) => code)).size, errors.length);
  for (const error of errors) assert.equal(error.constructor, Reflect.get(protocol, error.name));
});

test("an error quotes its path, and an unknown code is reported as it came", () => {
  assert.match(errorForCode(ErrorCode.noNode, "/a\nb").message, /"\/a\\nb"/);
  assert.match(errorForCode(-999).message, /-999/);
});

test("instanceof holds for an error from another copy of the package", () => {
  const foreign = Object.assign(new Error(), { code: "NO_NODE", [Symbol.for("pocketzoo.error")]: true });
  assert.deepEqual(
    [NoNodeError, PocketzooError, NodeExistsError].map((type) => foreign instanceof type),
    [true, true, false],
  );
  assert.equal(Object.assign(new Error(), { code: "NO_NODE" }) instanceof NoNodeError, false);
});
