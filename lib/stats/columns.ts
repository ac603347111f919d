/** The storage behind `Table`. */

/** A typed array that grows as it is written. Places never written hold `blank`. */
export class Column<Values extends Float64Array | Uint32Array | Uint8Array> {
  #values: Values;
  #length = 0;

  constructor(private readonly Type: new (length: number) => Values, private readonly blank = 0) {
    this.#values = new Type(16);
  }

  get length(): number {
    return this.#length;
  }

  get(index: number): number {
    return index < this.#length ? this.#values[index] : this.blank;
  }

  set(index: number, value: number): void {
    if (index === this.#length && index < this.#values.length) this.#length++;
    else this.#extend(index + 1);
    this.#values[index] = value;
  }

  /** A view of the first values, not a copy. */
  first(length: number): Values {
    this.#extend(length);
    return this.#values.subarray(0, length) as Values;
  }

  #extend(length: number): void {
    if (length > this.#values.length) {
      // Growth is fourfold, as unwritten space takes no memory, whereas each copy does.
      const grown = new this.Type(Math.max(length, 4 * this.#values.length));
      grown.set(this.#values);
      this.#values = grown;
    }
    while (this.#length < length) this.#values[this.#length++] = this.blank;
  }
}

/** Numbers distinct names in the order of their arrival. */
export class Names {
  readonly list: string[] = [];
  #indexes = new Map<string, number>();

  /** Adds the name if it is new. */
  indexOf(name: string): number {
    const index = this.#indexes.getOrInsert(name, this.list.length);
    if (index === this.list.length) this.list.push(name);
    return index;
  }
}

/** A column of few distinct texts, such as the category. */
export class TextColumn {
  readonly names: Names = new Names();
  #ofRow = new Column(Uint32Array);

  set(row: number, text: string): void {
    this.#ofRow.set(row, this.names.indexOf(text) + 1);
  }

  /** Indexes into `names`; -1 where the row has none. */
  at(row: number): number {
    return this.#ofRow.get(row) - 1;
  }

  textAt(row: number): string {
    return this.names.list[this.at(row)];
  }

  /** Each text with its rows, sorted by text. */
  groups(): [text: string, rows: number[]][] {
    const groups = this.names.list.map((name): [string, number[]] => [name, []]);
    for (let row = 0; row < this.#ofRow.length; row++) groups[this.at(row)]?.[1].push(row);
    return groups.sort(([a], [b]) => a < b ? -1 : 1);
  }
}
