import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../../../net/proxy.ts";
import type { GitSource } from "../protocol/order.ts";
import type { Children } from "./children.ts";
import { RunFailure } from "./failure.ts";

export interface Checkout {
  readonly root: string;
  /** A folder for files that are no part of the source. */
  readonly home: string;
  readonly env: Environment;
  readonly children: Children;
}

/** Checks out one branch, tag or commit, and returns the commit's id. */
export async function checkOut(
  source: GitSource,
  { root, home, env, children }: Checkout,
): Promise<string> {
  const gitEnv = {
    ...env,
    ...(await credentialsFor(source, home)),
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
  };
  const git = async (...args: string[]): Promise<string> => {
    const lines: string[] = [];
    const onLine = (line: string): number => lines.push(line);
    const { code, stderr } = await children.run({
      program: "git",
      args,
      cwd: root,
      env: gitEnv,
      maxLineBytes: 1000,
      onLine,
    });
    if (code === 0) return lines.join("");
    const cure = "Check spec.source.git, and its credentials.";
    throw (
      children.stopped ??
      new RunFailure("SourceUnavailable", `git ${args[0]} failed: ${stderr.trim()} ${cure}`)
    );
  };

  await git("init", "--quiet");
  await git("fetch", "--quiet", "--depth=1", "--no-tags", "--", source.url, source.ref);
  await git("checkout", "--quiet", "--detach", "FETCH_HEAD");
  return git("rev-parse", "HEAD");
}

/** In variables and files, since a command line can be seen by others. */
async function credentialsFor({ url, credentials }: GitSource, home: string): Promise<Environment> {
  const { username = "git", password, identity, known_hosts: knownHosts = "" } = credentials;
  if (password) {
    const basic = Buffer.from(`${username}:${password}`).toString("base64");
    return {
      GIT_CONFIG_COUNT: "2",
      GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${basic}`,
      // Git would send the header on to wherever it was redirected.
      GIT_CONFIG_KEY_1: "http.followRedirects",
      GIT_CONFIG_VALUE_1: "false",
    };
  }
  if (!identity) return {};

  await writeFile(join(home, "identity"), `${identity}\n`, { mode: 0o600 });
  await writeFile(join(home, "known_hosts"), `${knownHosts}\n`);
  const options = [
    "BatchMode=yes",
    "IdentitiesOnly=yes",
    "StrictHostKeyChecking=yes",
    'UserKnownHostsFile="$KEYS/known_hosts"',
  ];
  return { KEYS: home, GIT_SSH_COMMAND: `ssh -i "$KEYS/identity" -o ${options.join(" -o ")}` };
}
