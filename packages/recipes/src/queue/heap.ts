/** Hands out the item with the lowest rank first. */
export class Heap<Item extends { readonly rank: number }> {
  readonly #items: Item[] = [];

  get size(): number {
    return this.#items.length;
  }

  push(item: Item): void {
    const items = this.#items;
    let at = items.length;
    while (at > 0) {
      const above = (at - 1) >> 1;
      if (this.#rankAt(above) <= item.rank) break;
      items[at] = items[above] as Item;
      at = above;
    }
    items[at] = item;
  }

  pop(): Item | undefined {
    const items = this.#items;
    const first = items[0];
    const last = items.pop();
    if (last === undefined || items.length === 0) return first;
    let at = 0;
    for (;;) {
      const left = 2 * at + 1;
      const below = this.#rankAt(left + 1) < this.#rankAt(left) ? left + 1 : left;
      if (this.#rankAt(below) >= last.rank) break;
      items[at] = items[below] as Item;
      at = below;
    }
    items[at] = last;
    return first;
  }

  #rankAt(at: number): number {
    return this.#items[at]?.rank ?? Number.POSITIVE_INFINITY;
  }
}
