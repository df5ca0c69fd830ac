// The vault, and what every view builds its elements with. Text only ever enters the page as text nodes.

const byId = (id) => document.getElementById(id);
const vault = JSON.parse(byId("content").textContent);
const tables = new Map(vault.tables.map((table) => [table.name, { ...table, readBy: [] }]));
const samples = new Map(Object.entries(vault.samples ?? {}));
for (const table of tables.values()) for (const name of table.reads) tables.get(name).readBy.push(table.name);

const LAYERS = {
  source: { title: "Sources", purpose: "As the systems deliver it.", medal: "Bronze" },
  stage: { title: "Stage", purpose: "Typed, with hashed keys.", medal: "Bronze" },
  raw: { title: "Raw vault", purpose: "Keys, relationships and history.", medal: "Silver" },
  business: { title: "Business vault", purpose: "Rules and query helpers.", medal: "Silver" },
  mart: { title: "Marts", purpose: "Shaped for reports.", medal: "Gold" },
};

const kindName = (kind) => ({ pit: "PIT", errors: "error table" })[kind] ?? kind;
const plural = (noun) => (noun.endsWith("y") ? `${noun.slice(0, -1)}ies` : `${noun}s`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural(noun)}`;

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(byId("diagram").namespaceURI, tag), attributes, children);

function fill(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) (groups.get(keyOf(item)) ?? groups.set(keyOf(item), []).get(keyOf(item))).push(item);
  return [...groups];
}

// Long names wrap after a dot or an underscore.
const wrappable = (name) => name.split(/(?<=[._])/).map((piece) => [piece, html("wbr")]);
const shownValue = (value) => (value === null ? html("span", { class: "null" }, "NULL") : value);

function chip(name, onclick = () => go({ table: name })) {
  return html("button", { class: `chip ${tables.get(name).kind}`, "data-table": name, onclick }, wrappable(name));
}

function press(group, value) {
  for (const button of group.children) button.setAttribute("aria-pressed", button.value === value);
}
