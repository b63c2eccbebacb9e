const MOST = 5;
const WINDOW_MS = 60_000;

/** Rations repairs, so that two managers who disagree do not write as fast as they can. */
export class Repairs {
  private recent: { id: string; until: number }[] = [];

  /** How long a repair has to wait. If that is 0, it is counted. */
  request(id: string): number {
    const now = performance.now();
    this.recent = this.recent.filter(({ until }) => until > now);
    const earlier = this.recent.filter((repair) => repair.id === id);
    if (earlier[0] && earlier.length >= MOST) return earlier[0].until - now;
    this.recent.push({ id, until: now + WINDOW_MS });
    return 0;
  }
}
