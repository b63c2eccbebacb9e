import { setTimeout as sleep } from "node:timers/promises";

/** More would let no request through for a long time, and so test less. */
const MOST_SET = 3;

/** Short enough that a request which is held and then listed late stays within --list-lag-seconds. */
const HELD_MS = 800;
const HUNG_MS = 4000;

/**
 * How a request can fail. `actions` has `carryOut`, which can wait for a promise and keeps the reply from the client, `pass`,
 * and `refuse`. A failure that calls neither `pass` nor `refuse` ends with a cut connection.
 */
export const FAILURES = {
  fails: (actions) => actions.refuse(500),
  "is throttled": (actions) => actions.refuse(429, { "retry-after": "1" }),
  "fails after it took effect": (actions) => actions.carryOut().then(() => actions.refuse(502)),
  "loses its reply": (actions) => actions.carryOut(),
  hangs: () => sleep(HUNG_MS),
  "is slow": (actions) => sleep(HELD_MS).then(actions.pass),
  "arrives after its sender is killed": async (actions, replicas) => {
    const arrival = actions.carryOut(sleep(HELD_MS));
    replicas.signalLeader("SIGKILL");
    await arrival;
  },
  "takes effect as its sender is killed": async (actions, replicas) => {
    await actions.carryOut();
    replicas.signalLeader("SIGKILL");
  },
  "takes effect as its sender is paused": async (actions, replicas) => {
    replicas.pauseLeader();
    await actions.pass();
  },
};

/** Failures that are set for the next request of a kind. */
export class RequestFaults {
  waiting = [];
  underWay = new Set();
  /** Every request that is not a read. */
  writes = [];

  constructor(history, replicas) {
    Object.assign(this, { history, replicas });
  }

  set(peer, pattern, failure) {
    const rivals = this.waiting.filter((fault) => fault.peer === peer && fault.pattern === pattern);
    if (rivals.length === MOST_SET) this.waiting.splice(this.waiting.indexOf(rivals[0]), 1);
    this.waiting.push({ peer, pattern, failure });
  }

  /** Deals with a request, which is such as "GET /v2/self". */
  async meet(peer, request, actions) {
    if (!request.startsWith("GET")) this.writes.push(`${peer}: ${request}`);
    const fault = this.waiting.find((one) => one.peer === peer && one.pattern.test(request));
    if (!fault) return actions.pass();

    this.waiting.splice(this.waiting.indexOf(fault), 1);
    this.history.fault(`a request to ${peer} ${fault.failure}`, request);
    await this.track(FAILURES[fault.failure](actions, this.replicas));
  }

  /** Has `clear` wait for a fault that takes time. */
  async track(fault) {
    this.underWay.add(fault);
    await fault;
    this.underWay.delete(fault);
  }

  /** For a simulator's hook, which returns a reply, or nothing to cut the connection. */
  hookFor(peer) {
    return async (request, serve) => {
      const given = {};
      await this.meet(peer, request, {
        carryOut: (due) => Promise.resolve(due).then(serve),
        pass: async () => {
          given.reply = await serve();
        },
        refuse: async (status, headers) => {
          given.reply = { status, headers, body: "" };
        },
      });
      return given.reply;
    };
  }

  /** For a server that answers by itself. `serve` has `pass` and `carryOut`. */
  async guard(peer, request, response, { pass, carryOut }) {
    let isAnswered = false;
    const answering =
      (answer) =>
      async (...args) => {
        isAnswered = true;
        answer(...args);
      };
    await this.meet(peer, `${request.method} ${request.url}`, {
      carryOut,
      pass: answering(pass),
      refuse: answering((status, headers) => response.writeHead(status, headers).end()),
    });
    if (!isAnswered) response.destroy();
  }

  async clear() {
    this.waiting = [];
    await Promise.all(this.underWay);
  }
}
