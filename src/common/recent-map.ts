/** A map of at most `limit` entries, in the order in which they were last set. The oldest makes room. */
export class RecentMap<Key, Value> extends Map<Key, Value> {
  constructor(
    private readonly limit: number,
    private readonly onEvict?: (value: Value) => void,
  ) {
    super();
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size <= this.limit) return this;
    const [oldestKey, oldest] = this.entries().next().value as [Key, Value];
    this.delete(oldestKey);
    this.onEvict?.(oldest);
    return this;
  }
}
