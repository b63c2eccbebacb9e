import type { Followable } from "./dependencies.ts";
import type { Follower } from "./store.ts";

/** Lets one reconciler wake those that wait for something it has done outside the cluster. */
export class Signals implements Followable {
  private readonly followers = new Map<string, Set<Follower>>();

  follow(key: string, follower: Follower): void {
    this.followers.set(key, (this.followers.get(key) ?? new Set<Follower>()).add(follower));
  }

  unfollow(key: string, follower: Follower): void {
    const followers = this.followers.get(key);
    followers?.delete(follower);
    if (followers?.size === 0) this.followers.delete(key);
  }

  raise(key: string): void {
    for (const follower of this.followers.get(key) ?? []) follower();
  }
}
