import type { Draft } from "../../runtime/draft.ts";
import type { Doubts } from "../../runtime/managed/remote.ts";
import type { Policy } from "../../runtime/managed/settings.ts";
import type { Context } from "../../runtime/reconciler.ts";
import type { Access } from "./accounts.ts";
import type { AddonSpec, AddonStatus } from "./kinds.ts";
import type { Product } from "./products.ts";

/** All that one pass over one add-on works with. */
export interface Visit extends Access {
  readonly product: Product;
  readonly draft: Draft<AddonSpec, AddonStatus>;
  readonly context: Context<Doubts>;
  readonly policy: Policy;
}
