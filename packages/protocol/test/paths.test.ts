import assert from "node:assert/strict";
import { test } from "node:test";
import { baseName, childPath, parentPath, pathProblem } from "../src/index.ts";

test("every short path is judged as the plain rules judge it, and a valid one splits and joins", () => {
  const isValid = (path) =>
    path === "/" ||
    (path[0] === "/" &&
      path
        .slice(1)
        .split("/")
        .every((name) => !["", ".", ".."].includes(name)));
  const paths = [""];
  for (const path of paths) {
    if (path.length < 7) paths.push(`${path}/`, `${path}.`, `${path}a`);
    assert.equal(pathProblem(path) === undefined, isValid(path), path);
    if (isValid(path)) assert.equal(childPath(parentPath(path), baseName(path)), path);
  }
});

test("exactly ZooKeeper's ranges of characters are forbidden", () => {
  const ranges = [
    [0, 0x1f],
    [0x7f, 0x9f],
    [0xd800, 0xf8ff],
    [0xfff0, 0xffff],
  ];
  for (let unit = 0; unit <= 0xffff; unit++) {
    const forbidden = ranges.some(([low, high]) => unit >= low && unit <= high);
    assert.equal(pathProblem(`/a${String.fromCharCode(unit)}b`) !== undefined, forbidden);
  }
});
