import { createHash } from "node:crypto";

/** The same choices for the same seed. */
export class Random {
  draws = 0;

  constructor(seed) {
    this.seed = seed;
  }

  fraction() {
    return (
      createHash("sha256")
        .update(`${this.seed}/${this.draws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  between(least, most) {
    return least + Math.floor(this.fraction() * (most - least + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }

  shuffle(items) {
    const keyed = items.map((item) => ({ item, key: this.fraction() }));
    return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
  }
}
