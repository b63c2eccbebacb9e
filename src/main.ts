import { isMainThread } from "node:worker_threads";
import { tuneEngine } from "./cli/engine-tuning.ts";

if (isMainThread) {
  // Before the rest is loaded, since loading it would already grow the heap.
  tuneEngine();
  const { main } = await import("./cli/program.ts");
  await main(process.argv[1] ?? "", process.argv.slice(2));
} else {
  // Chandler is one file, so this is also where its threads start.
  const { unpackForParent } = await import("./modules/channels/release/unpack-thread.ts");
  await unpackForParent();
}
