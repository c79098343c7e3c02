import { launch } from "./harness/launch.ts";

await launch("groups.ts");
