// The layer map, and the way of one table's data through it.

const layers = {
  MEDALS: { Bronze: "Landed as it came", Silver: "Integrated, with its history", Gold: "Ready to use" },
  selected: "",

  start() {
    byId("grouping").onclick = (event) => go({ grouping: event.target.value });
    byId("only-related").onchange = render;
    // In a large vault or on a phone, related tables are screens apart.
    byId("only-related").checked = tables.size > 100 || innerWidth <= 800;
    byId("zones").onkeydown = (event) => {
      if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
      event.preventDefault();
      focusNeighbour(byId("zones"), ARROWS[event.key]);
    };
    byId("zones").addEventListener("focusin", ({ target }) => setTabStop(byId("zones"), target));
    new ResizeObserver(() => this.drawFlows()).observe(byId("zones"));
  },

  render({ table, grouping }) {
    press(byId("grouping"), grouping || "vault");
    this.upstream = this.reach(table, "reads");
    this.downstream = this.reach(table, "readBy");
    const columns = (names) => names.map((name) => this.column(name, table));
    const zone = ([medal, names]) => {
      const heading = html("h2", {}, medal, html("small", {}, this.MEDALS[medal]));
      return html("div", { class: `zone ${medal.toLowerCase()}` }, heading, columns(names));
    };
    const [names, stop] = [Object.keys(LAYERS), tabStop(byId("zones"))?.dataset.table];
    fill(byId("zones"), grouping ? grouped(names, (name) => LAYERS[name].medal).map(zone) : columns(names));
    setTabStop(byId("zones"), this.chipOf(stop));
    if (table !== this.selected) this.reveal(table || this.selected);
    this.selected = table;
    this.drawFlows();
  },

  chipOf: (name) => tableElements(byId("zones")).find((chip) => chip.dataset.table === name),

  reveal(table) {
    setTabStop(byId("zones"), this.chipOf(table));
    this.chipOf(table)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  },

  reach(start, direction) {
    const found = new Set(start ? [start] : []);
    for (const name of found) for (const next of tables.get(name)[direction]) found.add(next);
    return found;
  },

  column(layer, selected) {
    const members = [...tables.values()].filter((table) => table.layer === layer);
    const isRelated = ({ name }) => !selected || this.upstream.has(name) || this.downstream.has(name);
    const entry = (table) => {
      const element = chip(table.name, () => go({ table: table.name === selected ? "" : table.name }));
      element.tabIndex = -1;
      element.classList.toggle("selected", table.name === selected);
      element.classList.toggle("faded", !isRelated(table));
      const count = samples.get(table.name)?.count.toLocaleString("en");
      fill(element, html("span", {}, wrappable(table.name)), count && html("small", { title: "Rows" }, count));
      return element;
    };
    const shown = byId("only-related").checked ? members.filter(isRelated) : members;
    return html(
      "div",
      { class: "layer", "data-layer": layer },
      html("h3", {}, LAYERS[layer].title, html("small", {}, String(members.length))),
      html("p", {}, LAYERS[layer].purpose),
      grouped(shown, (table) => table.kind).map(([kind, group]) => [
        html("h4", {}, plural(kindName(kind))),
        group.map(entry),
      ]),
    );
  },

  drawFlows() {
    if (byId("layers").hidden) return;
    const board = byId("board").getBoundingClientRect();
    const chips = new Map(tableElements(byId("zones")).map((chip) => [chip.dataset.table, chip]));
    const curve = (from, to) => {
      const [start, end] = [from, to].map((name) => chips.get(name).getBoundingClientRect());
      const [y1, y2] = [start, end].map((box) => box.top + box.height / 2 - board.top);
      const isBeside = Math.abs(start.left - end.left) < 1;
      const [x1, x2] = [start.right - board.left, (isBeside ? end.right : end.left) - board.left];
      const bend = isBeside ? [x1 + 18, x2 + 18] : [x1 + 30, x2 - 30];
      return svg("path", { d: `M${x1},${y1}C${bend[0]},${y1} ${bend[1]},${y2} ${x2},${y2}` });
    };
    // Only the selected table's own steps: those of all related tables would be a thicket.
    const { name, reads = [], readBy = [] } = tables.get(place().table) ?? {};
    fill(byId("flows"), reads.map((from) => curve(from, name)), readBy.map((to) => curve(name, to)));
  },
};
