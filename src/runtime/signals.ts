/** An interest in one key, whether or not anything is there. */
export type Follower = () => void;

export interface Followable {
  follow(key: string, follower: Follower): void;
  unfollow(key: string, follower: Follower): void;
}

/** Who is to be woken, by key. A reconciler can raise one for what it has done outside the cluster. */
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

  isFollowed(key: string): boolean {
    return this.followers.has(key);
  }

  get isEmpty(): boolean {
    return this.followers.size === 0;
  }

  raiseAll(): void {
    for (const key of this.followers.keys()) this.raise(key);
  }

  raise(key: string): void {
    for (const follower of this.followers.get(key) ?? []) follower();
  }
}
