import { testSample } from "./test-sample.ts";

testSample({ every: 401, from: 0, seeds: [...Array(20).keys()] });
