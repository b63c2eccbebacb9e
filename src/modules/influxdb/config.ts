import type { Explanation } from "../../runtime/conditions.ts";
import type { Behaviour } from "../../runtime/custom-reconciler.ts";
import type { Draft } from "../../runtime/draft.ts";
import { hasReason } from "../../runtime/managed/remote-error.ts";
import type { Context } from "../../runtime/reconciler.ts";
import type { Connections } from "./connections.ts";
import { waitForDependents } from "./dependents.ts";
import { Config } from "./kinds.ts";
import { IN_USE } from "./resources.ts";
import type { ConfigSpec } from "./specs.ts";
import type { ConfigStatus } from "./statuses.ts";
import { originalOf } from "./supplier.ts";

/** Reports whether a Config works. Its finalizer is added by the objects that come to need it. */
export class ConfigBehaviour implements Behaviour<ConfigSpec, ConfigStatus, undefined> {
  readonly kind = Config;
  readonly finalizer = IN_USE;

  constructor(
    private readonly connections: Connections,
    readonly recheckMs: number,
  ) {}

  newMemory(): undefined {
    return undefined;
  }

  async apply(
    draft: Draft<ConfigSpec, ConfigStatus>,
    context: Context<unknown>,
  ): Promise<Explanation> {
    const { status } = draft;
    status.reachable = false;
    status.version = undefined;
    status.tokenAccepted = undefined;

    const server = await this.connections.serverOf(draft, context);
    status.version = await server.version();
    status.reachable = true;

    const session = await this.connections.sessionOf(draft, context);
    status.copyOf = await originalOf(draft, session.credential.token, status.copyOf, context);
    await session.authenticate().catch((error: unknown) => {
      if (hasReason(error, "Unauthorized", "Inactive")) status.tokenAccepted = false;
      throw error;
    });
    status.tokenAccepted = true;
    return { reason: "Available", message: `${server.url} accepts ${session.credential.holder}.` };
  }

  cleanUp({ metadata }: Draft<ConfigSpec, ConfigStatus>, context: Context<unknown>): Promise<void> {
    return waitForDependents(Config, metadata, context);
  }
}
