// Prints the folder that has kube-apiserver and, in the pinned toolchain, the kubelet.
import { dirname } from "node:path";
import { ensureToolchain } from "../src/dev/toolchain.ts";

console.log(dirname((await ensureToolchain(process.env, console.error)).apiServer));
