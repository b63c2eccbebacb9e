import { randomBytes } from "node:crypto";

export interface Permission {
  readonly action: string;
  readonly resource: { readonly type: string; readonly id?: string; readonly orgID?: string };
}

export interface Entity {
  readonly id: string;
  readonly createdAt: string;
}

export interface User extends Entity {
  readonly name: string;
}

export interface Org extends Entity {
  name: string;
  description: string;
}

export interface Bucket extends Org {
  readonly orgID: string;
  readonly type: "user" | "system";
  everySeconds: number;
  shardSeconds: number;
}

export interface Token extends Entity {
  readonly token: string;
  readonly orgID: string;
  readonly userID: string;
  readonly permissions: readonly Permission[];
  status: string;
  description: string;
}

export interface Dbrp extends Entity {
  readonly orgID: string;
  readonly bucketID: string;
  readonly database: string;
  retention_policy: string;
  default: boolean;
}

/** All that the simulator knows, by id. */
export class Records {
  readonly users = new Map<string, User>();
  readonly orgs = new Map<string, Org>();
  readonly buckets = new Map<string, Bucket>();
  readonly tokens = new Map<string, Token>();
  readonly dbrps = new Map<string, Dbrp>();
  private lastId = BigInt(`0x0f${randomBytes(3).toString("hex")}00000000`);

  add<T extends Entity>(table: Map<string, T>, make: (entity: Entity) => T): T {
    const id = (++this.lastId).toString(16).padStart(16, "0");
    const record = make({ id, createdAt: new Date().toISOString() });
    table.set(id, record);
    return record;
  }

  orgNamed(name: string): Org | undefined {
    return [...this.orgs.values()].find((org) => org.name === name);
  }

  bucketsIn(orgID: string): Bucket[] {
    return [...this.buckets.values()].filter((bucket) => bucket.orgID === orgID);
  }

  removeBucket(id: string): void {
    this.buckets.delete(id);
    for (const dbrp of this.dbrps.values()) if (dbrp.bucketID === id) this.removeDbrp(dbrp);
  }

  removeDbrp(dbrp: Dbrp): void {
    this.dbrps.delete(dbrp.id);
    this.settleDefault(dbrp);
  }

  sameDatabase({ orgID, database }: Pick<Dbrp, "orgID" | "database">): Dbrp[] {
    return [...this.dbrps.values()].filter(
      (dbrp) => dbrp.orgID === orgID && dbrp.database === database,
    );
  }

  /** A database has exactly one default. */
  settleDefault(changed: Dbrp): void {
    const all = this.sameDatabase(changed);
    const defaults = all.filter((dbrp) => dbrp.default);
    const chosen = defaults.includes(changed) ? changed : (defaults[0] ?? all[0]);
    for (const dbrp of all) dbrp.default = dbrp === chosen;
  }
}
