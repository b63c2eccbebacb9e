import { tuneEngine } from "./cli/engine-tuning.ts";

// Before the rest is loaded, since loading it would already grow the heap.
tuneEngine();
const { main } = await import("./cli/program.ts");
await main(process.argv[1] ?? "", process.argv.slice(2));
