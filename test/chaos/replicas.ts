import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";

export const LEASE_SECONDS = 3;
const GIVING_UP = /^(?=.*Cannot go on).*(Lost the Lease|Cannot use the cluster)/;
const ASKED_FOR = [0, "SIGTERM", "SIGKILL"];

/** Two operators, each of which is started again when it ends, as a pod's container would be. */
export class Replicas {
  running = [];
  leader = undefined;
  /** Ends that nothing here caused, and that were not for a lost Lease or a cluster out of reach. */
  crashes = [];
  pauses = new Set();
  isOver = false;

  constructor(history) {
    this.history = history;
  }

  /** `spawn` takes the replica's number and a listener for its log. */
  start(spawn) {
    const everyone = [];
    const keepRunning = async (number) => {
      while (!this.isOver) {
        const operator = spawn(number, (line) => {
          this.history.note(`replica ${number}`, line);
          if (line.includes("Became the leader")) this.leader = operator;
        });
        everyone.push(operator);
        this.running[number] = operator;
        const end = await operator.exited;
        if (this.leader === operator) this.leader = undefined;
        const gaveUp = operator.lines.some((line) => GIVING_UP.test(line));
        if (!gaveUp && !ASKED_FOR.includes(end))
          this.crashes.push(operator.lines.slice(-12).join("\n"));
        if (gaveUp) await sleep(500);
      }
    };
    const loops = [0, 1].map(keepRunning);
    onTestFinished(async () => {
      this.isOver = true;
      for (const operator of this.running) operator.signal("SIGKILL");
      await Promise.all(loops);
      for (const operator of everyone) operator.killRunners();
    });
  }

  /** False if nobody leads just now. */
  signalLeader(signal) {
    const { leader } = this;
    this.leader = undefined;
    leader?.signal(signal);
    return leader !== undefined;
  }

  /** For so long that the standby takes over, and is at work when this one wakes. */
  pauseLeader() {
    const { leader } = this;
    if (!this.signalLeader("SIGSTOP")) return false;
    const pause = sleep(2 * LEASE_SECONDS * 1000).then(() => {
      leader.signal("SIGCONT");
      this.pauses.delete(pause);
    });
    this.pauses.add(pause);
    return true;
  }
}
