import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdir, rename, writeFile } from "node:fs/promises";
import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { dirname } from "node:path";
import { messageOf } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { createAgent, type Environment, proxyFor } from "../net/proxy.ts";

const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 600_000;

export interface Download {
  readonly url: string;
  readonly sha256: string;
  readonly destination: string;
}

/** Saves a program, but only if it is exactly the one that was pinned. */
export async function downloadProgram(
  { url, sha256, destination }: Download,
  env: Environment,
  report: (progress: string) => void,
): Promise<void> {
  const bytes = await fetchBytes(new URL(url), env, report).catch((error: unknown) => {
    throw new UserError(`Cannot download ${url}: ${messageOf(error)}.`);
  });
  if (createHash("sha256").update(bytes).digest("hex") !== sha256) {
    throw new UserError(`${url} does not have the pinned SHA-256, so it was not saved.`);
  }
  await mkdir(dirname(destination), { recursive: true });
  const partial = `${destination}.${process.pid}`;
  await writeFile(partial, bytes, { mode: 0o755 });
  await rename(partial, destination);
}

async function fetchBytes(
  url: URL,
  env: Environment,
  report: (progress: string) => void,
): Promise<Buffer> {
  const response = await open(url, env, MAX_REDIRECTS);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of response) {
    chunks.push(chunk);
    const step = 4 * 2 ** 20;
    if ((size % step) + chunk.length >= step) report(`${(size + chunk.length) >> 20} MiB received`);
    size += chunk.length;
  }
  return Buffer.concat(chunks);
}

async function open(url: URL, env: Environment, redirectsLeft: number): Promise<IncomingMessage> {
  const agent = await createAgent(url, proxyFor(url, env));
  const options = { agent, signal: AbortSignal.timeout(TIMEOUT_MS) };
  const [response]: IncomingMessage[] = await once(
    (url.protocol === "https:" ? https : http).get(url, options),
    "response",
  );
  if (response?.statusCode === 200) return response;

  response?.resume();
  const location = response?.headers.location;
  if (!location || redirectsLeft === 0) throw new Error(`HTTP ${response?.statusCode}`);
  return open(new URL(location, url), env, redirectsLeft - 1);
}
