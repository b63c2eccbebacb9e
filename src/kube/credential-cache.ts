import type { Credentials } from "./connection.ts";

/** Keeps credentials until they expire or are rejected, and loads them once for all who wait. */
export class CredentialCache {
  private current: Credentials | undefined;
  private loading: Promise<Credentials> | undefined;

  constructor(private readonly load: () => Promise<Credentials>) {}

  async get(): Promise<Credentials> {
    if (this.current && Date.now() < this.current.expiresAt) return this.current;
    this.loading ??= this.load().finally(() => {
      this.loading = undefined;
    });
    this.current = await this.loading;
    return this.current;
  }

  /** Drops credentials that the server rejected, unless newer ones have replaced them. */
  reject(credentials: Credentials): void {
    if (this.current === credentials) this.current = undefined;
  }
}
