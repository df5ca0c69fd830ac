// Draws the model where Graphviz has placed it.

const diagram = {
  viewport: new Viewport(byId("diagram"), byId("scene"), (scale) => diagram.landmarks.arrange(scale)),
  landmarks: new Landmarks([]),
  focus: null,
  selected: "",
  boxes: new Map(),
  lines: [],
  firstClick: null,

  start() {
    byId("focus").append(...Object.keys(vault.diagrams.around).sort().map((hub) => new Option(hub, hub)));
    byId("focus").onchange = (event) => go({ focus: event.target.value, table: "" });
    byId("zoom-in").onclick = () => this.viewport.zoom(1.4);
    byId("zoom-out").onclick = () => this.viewport.zoom(1 / 1.4);
    byId("zoom-fit").onclick = () => this.viewport.fit();
    document.addEventListener("click", (event) => this.click(event), { capture: true });
    byId("diagram").onkeydown = (event) => this.keyDown(event);
    byId("diagram").addEventListener("focusin", ({ target }) => {
      if (target.matches(".box:focus-visible")) this.reveal(target.dataset.table);
    });
    const kinds = new Set(vault.tables.filter(({ name }) => this.has(name, "")).map(({ kind }) => kind));
    const order = ["hub", "link", "satellite", ...kinds].filter((kind) => kinds.has(kind));
    fill(byId("legend"), [...new Set(order)].map((kind) => html("span", { class: kind }, kindName(kind))));
    if (!kinds.size) fill(byId("legend"), "The model has no hubs yet.");
  },

  // A first click opens the details and moves the boxes, so the second of a double-click may land anywhere.
  click(event) {
    if (event.detail > 1) {
      if (event.detail > 2 || tables.get(this.firstClick?.table)?.kind !== "hub") return;
      event.stopPropagation();
      go({ focus: this.firstClick.table, table: "" }, { replace: this.firstClick.hasMoved });
    } else if (byId("diagram").contains(event.target) && !this.viewport.wasDragged) {
      const table = event.target.closest("[data-table]")?.dataset.table ?? "";
      this.firstClick = { table, hasMoved: go({ table }) };
    } else this.firstClick = null;
  },

  keyDown(event) {
    const [arrow, factor] = [ARROWS[event.key], { "+": 1.4, "=": 1.4, "-": 1 / 1.4 }[event.key]];
    const { table } = event.target.dataset;
    if (event.altKey || event.ctrlKey || event.metaKey || !this.boxes.size) return;
    if (arrow && event.shiftKey) focusNeighbour(byId("diagram"), arrow);
    else if (arrow || factor) {
      byId("diagram").focus(); // the box that has it may leave the view
      if (arrow) this.viewport.pan(-80 * arrow[0], -80 * arrow[1]);
      else this.viewport.zoom(factor);
    } else if (table && ["Enter", " "].includes(event.key)) go({ table });
    else return;
    event.preventDefault();
  },

  reveal(table) {
    setTabStop(byId("diagram"), this.boxes.get(table).element);
    this.viewport.reveal(this.boxes.get(table));
  },

  has: (name, focus) => diagram.layout(focus).boxes.some(([drawn]) => drawn === name),
  layout: (focus) => (focus ? vault.diagrams.around[focus] : vault.diagrams.whole),

  render({ focus, table }) {
    const isNew = focus !== this.focus;
    if (isNew) this.draw(focus);
    const isDrawn = this.boxes.has(table);
    const touching = new Set(this.lines.filter((line) => line.child === table || line.parent === table));
    const near = new Set([table, ...[...touching].flatMap((line) => [line.child, line.parent])]);
    for (const line of this.lines) {
      line.element.classList.toggle("lit", touching.has(line));
      line.element.classList.toggle("faded", isDrawn && !touching.has(line));
    }
    for (const [name, { element }] of this.boxes) {
      element.classList.toggle("selected", name === table);
      element.classList.toggle("faded", isDrawn && !near.has(name));
    }
    if (isDrawn && (isNew || table !== this.selected)) this.reveal(table);
    this.selected = table;
  },

  draw(focus) {
    const { boxes, frames, lines } = this.layout(focus);
    this.focus = byId("focus").value = focus;
    this.lines = lines.map((line) => ({ ...line, element: this.line(line) }));
    this.boxes = new Map(boxes.map(([name, x, y, width, height]) => [name, { name, x, y, width, height }]));
    const placed = [...this.boxes.values()];
    for (const box of placed) box.element = this.box(box);
    const weight = ({ name }) => tables.get(name).readBy.length;
    this.landmarks = new Landmarks(placed.filter(({ name }) => tables.get(name).kind === "hub").sort((a, b) => weight(b) - weight(a)));
    const elements = (items) => items.map(({ element }) => element);
    const backdrops = frames.map(([x, y, width, height]) =>
      svg("rect", { class: "stack", x: x - width / 2, y: y - height / 2, width, height, rx: 10 }),
    );
    fill(byId("scene"), elements(this.lines), backdrops, elements(placed), elements(this.landmarks.labels));
    setTabStop(byId("diagram"));
    this.viewport.show(placed);
    if (focus) this.reveal(focus);
  },

  line({ points, label, is_derived }) {
    if (!points.length) return svg("g"); // the child stands right under its parent
    const middle = (points.length - 1) / 2;
    const [x, y] = [0, 1].map((axis) => (points[Math.floor(middle)][axis] + points[Math.ceil(middle)][axis]) / 2);
    const roles = label ? label.split(", ") : [];
    return svg(
      "g",
      { class: is_derived ? "line derived" : "line" },
      svg("path", { d: `M${points[0]}C${points.slice(1).join(" ")}` }),
      roles.map((role, n) => svg("text", { x, y: y + 4 + 12 * (n - (roles.length - 1) / 2) }, role)),
    );
  },

  box({ name, x, y, width, height }) {
    const { kind, caption, description } = tables.get(name);
    const room = Math.floor((width - 16) / 5.8);
    return svg(
      "g",
      { class: `box ${kind}`, transform: `translate(${x} ${y})`, "data-table": name, role: "button", tabindex: -1 },
      svg("title", {}, `${name}\n${description}`),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: kind === "link" ? height / 2 : 6 }),
      svg("text", { class: "name", y: caption ? -2 : 4 }, name),
      svg("text", { class: "caption", y: 13 }, caption.length > room ? `${caption.slice(0, room - 1)}…` : caption),
    );
  },
};
