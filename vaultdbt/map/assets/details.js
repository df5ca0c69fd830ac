// The panel that describes one table.

const details = {
  KEYS: { primary_key: ["PK", "Primary key"], unique: ["UK", "Unique"], foreign_key: ["FK", "Foreign key"] },
  shown: "",
  column: "",
  tab: "Columns",
  marked: null,

  render({ table: name, column, view }) {
    const panel = byId("details");
    panel.hidden = !name || !["model", "layers"].includes(view);
    if (!name || (name === this.shown && column === this.column)) return;
    [this.shown, this.column] = [name, column];
    if (column) this.tab = "Columns";
    const table = tables.get(name);
    const count = samples.has(name) && counted(samples.get(name).count, "row");
    fill(
      panel,
      html("button", { class: "close", "aria-label": "Close", onclick: () => go({ table: "" }) }, "×"),
      html(
        "p",
        { class: "place" },
        html("span", { class: `badge ${table.kind}` }, kindName(table.kind)),
        [LAYERS[table.layer].title, count].filter(Boolean).join(" · "),
        count && table.has_ghost && ", with the ghost",
      ),
      html("h2", {}, wrappable(name)),
      html("p", { class: "purpose" }, table.description),
      html("p", { class: "remarks" }, table.remarks.join(" ")),
      html("div", { class: "actions" }, this.actions(table)),
      this.tabs(table),
    );
    panel.scrollTop = 0;
  },

  // Scrolls to the column that a search has found: once, or `again`.
  showColumn({ column }, again = false) {
    if (column && again) byId("details").querySelector('.tabs [value="Columns"]').click();
    const row = byId("details").querySelector("tr.marked");
    if (again || row !== this.marked) row?.scrollIntoView({ block: "nearest" });
    this.marked = row;
  },

  actions({ name, kind }) {
    const action = (label, onclick) => html("button", { onclick }, label);
    const openTimeline = () => {
      go({ view: "timeline", timeline: String(timeline.positionOf(name)) });
      timeline.reveal(name);
    };
    return [
      kind === "hub" && action("Neighbourhood", () => go({ view: "model", focus: name, table: "" })),
      action("Data flow", () => go({ view: "layers" })),
      hashBox.positionOf(name) >= 0 && action("Hash a key", () => go({ view: "hashing", key: String(hashBox.positionOf(name)) })),
      timeline.positionOf(name) >= 0 && action("Timeline", openTimeline),
    ];
  },

  tabs(table) {
    const pages = new Map([["Columns", () => [this.columns(table), this.keys(table), this.neighbours(table)]]]);
    if (vault.samples && table.kind !== "source") pages.set("Rows", () => this.rows(samples.get(table.name)));
    if (table.sql) pages.set("SQL", () => html("pre", {}, table.sql));
    const body = html("div", { class: "tab" });
    const show = (label) => {
      press(bar, label);
      fill(body, pages.get(label)());
    };
    const tab = (label) => html("button", { value: label, onclick: () => show((this.tab = label)) }, label);
    const bar = html("div", { class: "tabs" }, [...pages.keys()].map(tab));
    show(pages.has(this.tab) ? this.tab : "Columns");
    return [bar, body];
  },

  columns(table) {
    if (!table.columns.length) return html("p", { class: "remarks" }, "The model lists no columns for this query.");
    const hasOrigins = table.columns.some((column) => column.origins);
    const row = ({ name, type, description, origins = [], marks = [] }) => {
      const keys = new Set(table.keys.filter((key) => key.columns.includes(name)).map((key) => this.KEYS[key.type][0]));
      const tags = [...keys, ...marks].map((tag) => html("span", { class: "tag", "data-tag": tag }, tag));
      return html(
        "tr",
        name === this.column ? { class: "marked", "aria-current": true } : {},
        html("td", {}, html("b", {}, wrappable(name)), tags, description && html("p", {}, description)),
        html("td", { class: "code" }, type),
        hasOrigins && html("td", { class: "code" }, origins.map((origin) => html("div", {}, wrappable(origin)))),
      );
    };
    return this.grid("columns", ["Column", "Type", hasOrigins && "Source column"].filter(Boolean), table.columns.map(row));
  },

  keys({ keys }) {
    const line = ({ type, name, columns, parent }) =>
      html(
        "p",
        { class: "key", title: name },
        html("span", {}, this.KEYS[type][1]),
        html("code", {}, columns.join(", ")),
        parent && ["→", chip(parent)],
      );
    return keys.length > 0 && [html("h3", {}, "Keys"), keys.map(line)];
  },

  neighbours({ reads, readBy }) {
    const list = (title, names) =>
      names.length > 0 && [html("h3", {}, title), html("div", { class: "chips" }, names.map((name) => chip(name)))];
    return [list("Reads", reads), list("Read by", readBy)];
  },

  rows(sample) {
    const note = (text) => html("p", { class: "note" }, text);
    if (!sample) return note("This table could not be read. It may not be built yet.");
    if (sample.counts_only) return note("Only the count is shown, because any column may hold personal data.");
    const rows = sample.rows.map((row) => html("tr", {}, row.map((value) => html("td", {}, shownValue(value)))));
    return [
      rows.length ? html("div", { class: "wide" }, this.grid("rows", sample.columns, rows)) : note("No sample rows."),
      sample.withheld.length > 0 && note(`Withheld, as they may reveal personal data: ${sample.withheld.join(", ")}.`),
    ];
  },

  grid(name, headings, rows) {
    const head = html("tr", {}, headings.map((heading) => html("th", {}, heading)));
    return html("table", { class: name }, html("thead", {}, head), html("tbody", {}, rows));
  },
};
