// Installs helm and the other programs that the tests of deploy/ need.
import { ensurePinned } from "../src/dev/conda.ts";

await ensurePinned(process.env, "shipping", console.error);
