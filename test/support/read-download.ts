// A process that downloads and reads as a release channel does: read-download release|index URL
import { Downloader } from "../../src/modules/channels/release/downloader.ts";
import { MAX_INDEX_BYTES, readIndex } from "../../src/modules/channels/release/index-file.ts";
import { RELEASE_LIMITS } from "../../src/modules/channels/release/release.ts";
import { unpack } from "../../src/modules/channels/release/unpack.ts";

const [what, address] = process.argv.slice(2);
const url = new URL(address);
const downloader = new Downloader({}, { refuseLoopback: false, allowed: [] });
const download = (maxBytes) => downloader.bytes(url, { origin: url.origin }, maxBytes);

try {
  if (what === "index") readIndex(await download(MAX_INDEX_BYTES), url);
  else await unpack({ name: "release", bytes: await download(RELEASE_LIMITS.downloadBytes) });
} catch (error) {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
