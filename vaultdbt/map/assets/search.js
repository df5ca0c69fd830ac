// Finds tables by words of their name, columns, source columns or descriptions.

// Without case, accents or punctuation, "Credit limit" finds credit_limit.
const wordsOf = (text = "") => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

const search = {
  MOST: 40,

  start() {
    const [input, list] = [byId("search"), byId("matches")];
    input.oninput = input.onfocus = () => this.list(input.value);
    input.parentElement.onkeydown = (event) => {
      const stops = [input, ...list.querySelectorAll("button")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) stops[stops.indexOf(event.target) + step]?.focus();
      else if (event.key === "Enter" && event.target === input) stops[1]?.click();
      else return;
      event.preventDefault();
    };
    for (const type of ["pointerdown", "focusin"]) {
      document.addEventListener(type, (event) => (list.hidden ||= !input.parentElement.contains(event.target)));
    }
  },

  // Where a table can match, the best place first. The last lets a query name both a table and its column.
  placesOf(table) {
    const text = (...parts) => parts.flatMap(wordsOf).join(" ");
    const own = (where, ...parts) => [{ where, text: text(...parts) }];
    const columns = (parts) => table.columns.map((one) => ({ where: `column ${one.name}`, column: one.name, text: text(...parts(one)) }));
    return [
      own(kindName(table.kind), table.name),
      columns(({ name }) => [name]),
      columns(({ name, description }) => [name, description]),
      own(table.description, table.name, table.description),
      columns(({ origins = [] }) => origins),
      columns(({ name, description }) => [table.name, name, description]),
    ];
  },

  match(table, words) {
    for (const [rank, places] of (table.places ??= this.placesOf(table)).entries()) {
      const found = places.filter(({ text }) => words.every((word) => text.includes(word)));
      const [best] = found.sort((a, b) => a.text.length - b.text.length);
      if (!best) continue;
      const isExact = [best.text, rank === 0 && wordsOf(table.subject).join(" ")].includes(words.join(" "));
      return [{ ...best, table, order: 4 * rank + 2 * !isExact + !diagram.has(table.name, "") }];
    }
    return [];
  },

  list(query) {
    const words = wordsOf(query);
    const found = words.length ? [...tables.values()].flatMap((table) => this.match(table, words)) : [];
    const entry = ({ table, column = "", where }) =>
      html(
        "button",
        { class: table.kind, tabindex: -1, onclick: () => this.open(table.name, column) },
        html("b", {}, table.name),
        html("small", {}, where),
      );
    byId("matches").hidden = !query.trim();
    fill(
      byId("matches"),
      found.sort((a, b) => a.order - b.order).slice(0, this.MOST).map(entry),
      found.length > this.MOST && html("p", {}, `and ${found.length - this.MOST} more`),
      !found.length && html("p", {}, "Nothing matches."),
    );
  },

  close() {
    byId("search").focus();
    byId("matches").hidden = true;
  },

  open(table, column) {
    const { view, focus } = place();
    const isInDiagram = view !== "layers" && diagram.has(table, "");
    go({ table, column, ...(isInDiagram ? { view: "model", focus: diagram.has(table, focus) ? focus : "" } : { view: "layers" }) });
    // The same table may be chosen again, after the reader has moved away from it.
    views[place().view].reveal(table);
    focusView();
    details.showColumn(place(), true);
    byId("matches").hidden = true;
  },
};
