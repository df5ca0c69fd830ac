// Finds tables by their name, columns, source columns or description.

const search = {
  MOST: 40,

  start() {
    const [input, list] = [byId("search"), byId("matches")];
    input.oninput = input.onfocus = () => this.list(input.value.trim().toLowerCase());
    input.parentElement.onkeydown = (event) => {
      const stops = [input, ...list.querySelectorAll("button")];
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (step) stops[stops.indexOf(event.target) + step]?.focus();
      else if (event.key === "Enter" && event.target === input) stops[1]?.click();
      else return;
      event.preventDefault();
    };
    document.addEventListener("pointerdown", (event) => (list.hidden ||= !input.parentElement.contains(event.target)));
  },

  // How well a table matches, the best being 0, and where.
  match(table, words) {
    const has = (text) => text.toLowerCase().includes(words);
    if (has(table.name)) return { table, rank: table.name.toLowerCase() === words ? 0 : 1, where: kindName(table.kind) };
    const column = table.columns.find(({ name, origins = [] }) => [name, ...origins].some(has));
    if (column) return { table, rank: 2, where: `column ${column.name}` };
    return has(table.description) && { table, rank: 3, where: table.description };
  },

  list(words) {
    const order = ({ table, rank }) => 2 * rank + !diagram.has(table.name, "");
    const found = [...tables.values()].map((table) => this.match(table, words)).filter(Boolean);
    const entry = ({ table, where }) =>
      html("button", { class: table.kind, onclick: () => this.open(table.name) }, html("b", {}, table.name), html("small", {}, where));
    byId("matches").hidden = !words;
    fill(
      byId("matches"),
      found.sort((a, b) => order(a) - order(b)).slice(0, this.MOST).map(entry),
      found.length > this.MOST && html("p", {}, `and ${found.length - this.MOST} more`),
      !found.length && html("p", {}, "Nothing matches."),
    );
  },

  open(table) {
    const { view, focus } = place();
    byId("matches").hidden = true;
    document.activeElement.blur();
    if (view === "layers" || !diagram.has(table, "")) go({ view: "layers", table });
    else go({ view: "model", table, focus: diagram.has(table, focus) ? focus : "" });
    byId("zones").querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  },
};
