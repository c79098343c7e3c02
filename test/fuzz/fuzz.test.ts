import { testInputs } from "./test-inputs.ts";

testInputs(1600, 2);
