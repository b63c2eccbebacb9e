import { constants } from "node:os";

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;
/** make and npm pass on a Ctrl-C that the terminal has already sent to the whole group. */
const ECHO_MS = 500;

/** Aborts at the first SIGINT or SIGTERM. A later one ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(128 + constants.signals[name]);
      controller.abort();
    });
  }
  return controller.signal;
}
