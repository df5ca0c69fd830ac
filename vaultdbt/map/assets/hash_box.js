// Shows each step from a typed key to its hash.

const hashBox = {
  ...vault.hashing,
  EXAMPLES: { string: " c-101 ", date: "2026-01-05", timestamp: "2026-01-05 14:30:00", boolean: "true", binary: "c0ffee" },
  turn: 0,
  key: null,
  fields: new Map(), // by key, so that what was typed stays

  start() {
    const { algorithm, storage } = this.recipe;
    const label = ({ table, feed }) => (feed ? `${table}, from ${feed}` : table);
    byId("hash-table").append(...this.keys.map((key) => new Option(label(key))));
    byId("hash-table").onchange = (event) => go({ key: String(event.target.selectedIndex) }, { replace: true });
    byId("hash-inputs").oninput = () => this.update();
    byId("hash-algorithm").textContent = `${BROWSER_DIGESTS[algorithm] ?? algorithm.toUpperCase()}, stored as ${storage}`;
    byId("hash-steps").hidden = !this.keys.length;
  },

  // The position of a table's key, or -1. The one that was last seen goes first.
  positionOf(table) {
    return this.key?.table === table ? this.keys.indexOf(this.key) : this.keys.findIndex((key) => key.table === table);
  },

  render({ table, key: position }) {
    const key = this.keys[position] ?? this.key ?? this.keys[Math.max(0, this.positionOf(table))];
    if (key && key !== this.key) this.choose(key);
  },

  choose(key) {
    this.key = key;
    byId("hash-table").selectedIndex = this.keys.indexOf(key);
    const field = ({ name, type, prefix }) => {
      const value = prefix ?? this.EXAMPLES[type.replace("_ntz", "")] ?? "042";
      const input = html("input", { value, spellcheck: false, ...(prefix && { disabled: "" }) });
      return html("label", {}, html("span", {}, name, html("small", {}, prefix ? "set by the source" : type)), input);
    };
    if (!this.fields.has(key)) this.fields.set(key, key.parts.map(field));
    fill(byId("hash-inputs"), this.fields.get(key));
    this.update();
  },

  async update() {
    const { key, recipe } = this;
    const turn = ++this.turn;
    for (const id of ["hash-parts", "hash-text", "hash-value", "hash-note"]) fill(byId(id));
    try {
      const values = [...byId("hash-inputs").querySelectorAll("input")].map((input) => input.value || null);
      const parts = normalisedParts(values, key, recipe);
      const row = (part, n) => html("div", {}, html("output", {}, shownValue(part)), this.rule(key.parts[n]));
      fill(byId("hash-parts"), parts.map(row));
      const text = keyText(parts, key, recipe);
      fill(byId("hash-text"), shownValue(text));
      const hash = await digest(text, recipe);
      if (turn !== this.turn) return;
      fill(byId("hash-value"), hash);
      fill(byId("hash-note"), text === null && "With every part missing, nothing is hashed: this is the zero key.");
    } catch (error) {
      if (!(error instanceof NoHash)) throw error;
      if (turn === this.turn) fill(byId("hash-note"), error.message);
    }
  },

  rule(part) {
    const letters = isUpperCased(part, this.recipe) ? "upper-cased" : "letter case kept";
    return html("small", {}, part.type === "string" ? `trimmed, ${letters}` : `the ${part.type} in its standard spelling`);
  },
};
