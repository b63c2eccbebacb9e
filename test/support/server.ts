import { once } from "node:events";
import { onTestFinished } from "vitest";
import { urlOf } from "../../src/operator/endpoints.ts";

/** Has a server listen on a free loopback port for the length of a test, and returns its URL. */
export async function listen(server, whenDone = onTestFinished) {
  const sockets = new Set();
  server.on("connection", (socket) => sockets.add(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  whenDone(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return urlOf(server);
}
