import { testInputs } from "./test-inputs.ts";

testInputs(9600, 1);
