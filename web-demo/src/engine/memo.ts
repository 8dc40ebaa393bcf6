/** Remembers what the last round asked for, and nothing older. */
export class Memo<Value> {
  #last = new Map<string, Value>();
  #current = new Map<string, Value>();

  nextRound(): void {
    [this.#last, this.#current] = [this.#current, new Map()];
  }

  get(key: string, make: () => Value): Value {
    const value = this.#current.get(key) ?? this.#last.get(key) ?? make();
    this.#current.set(key, value);
    return value;
  }
}
