import { parentPort, workerData } from "node:worker_threads";
import { UserError } from "../../../formats/user-error.ts";
import { unpack } from "./unpack.ts";

/** The whole life of a thread that `Unpacker` has started. */
export async function unpackForParent(): Promise<void> {
  try {
    parentPort?.postMessage(await unpack(workerData));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    parentPort?.postMessage(error.message);
  }
}
