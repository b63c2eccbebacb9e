import { createServer } from "node:http";
import { request } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { loadRestConfig } from "../../src/kube/config/load.ts";
import { scratch } from "./scratch.ts";
import { listen } from "./server.ts";

/**
 * Stands between a client and the real API server, as `kubectl proxy` does, and breaks what a test
 * tells it to. `intercept` returns true when it has dealt with a request itself.
 */
export async function faultProxy(cluster, kubeconfig) {
  // With none, the user's own kubeconfig would be read.
  if (!kubeconfig) throw new Error("faultProxy needs a kubeconfig");
  const connection = await loadRestConfig({ kubeconfig }, {});
  const { authorization } = await connection.loadCredentials();
  const watches = new Set();

  const open = (incoming, url, onReply) => {
    const headers = { ...incoming.headers, authorization, host: connection.server.host };
    return request(
      cluster.plane.server + url,
      { method: incoming.method, headers, ca: cluster.ca },
      onReply,
    );
  };

  const forward = (incoming, outgoing, url = incoming.url) => {
    const upstream = open(incoming, url, (reply) => {
      outgoing.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply.on("error", () => outgoing.destroy()).pipe(outgoing);
      if (url.includes("watch=")) watches.add({ url, reply, outgoing });
    });
    incoming.pipe(upstream).on("error", () => outgoing.destroy());
    outgoing.on("close", () => outgoing.writableEnded || upstream.destroy());
  };

  const proxy = {
    requests: [],
    intercept: (_request, _response) => false,
    forward,
    /** Has the server carry out a request, and keeps the reply from the client. The body is read at once, as its sender may be killed. */
    async carryOut(incoming, due) {
      const body = await buffer(incoming).catch(() => undefined);
      await due;
      if (!body) return;
      await new Promise((done) => {
        const upstream = open(incoming, incoming.url, (reply) =>
          done(reply.on("error", done).resume()),
        );
        upstream.on("error", done).end(body);
      });
    },
    count: (pattern) => proxy.requests.filter((line) => pattern.test(line)).length,
    cutWatches() {
      for (const { outgoing } of watches) outgoing.socket?.resetAndDestroy();
      watches.clear();
    },
    /** The connections stay open, and carry nothing more. */
    stallWatches(resource = "") {
      for (const watch of watches) {
        if (!watch.url.includes(resource)) continue;
        watch.reply.unpipe(watch.outgoing);
        watch.isStalled = true;
      }
    },
    /** Delivers what was held back. */
    resumeWatches() {
      for (const watch of watches) {
        if (watch.isStalled && !watch.outgoing.destroyed) watch.reply.pipe(watch.outgoing);
        watch.isStalled = false;
      }
    },
  };
  const server = await listen(
    createServer((incoming, outgoing) => {
      proxy.requests.push(`${incoming.method} ${incoming.url}`);
      if (!proxy.intercept(incoming, outgoing)) forward(incoming, outgoing);
    }),
  );
  proxy.kubeconfig = kubeconfigFor({ server }, {}, connection.namespace);
  return proxy;
}

export function refuse(response, code, headers = {}) {
  response.writeHead(code, headers).end(JSON.stringify({ kind: "Status", code }));
  return true;
}

export function kubeconfigFor(cluster, user, namespace = "default") {
  const config = {
    "current-context": "test",
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test", namespace } }],
  };
  return join(scratch({ kubeconfig: JSON.stringify(config) }), "kubeconfig");
}
