// Starts the views, and shows the one that the address names.

const views = { model: diagram, layers, hashing: hashBox, timeline };

function render() {
  const shown = place();
  rendered = location.hash;
  press(byId("views"), shown.view);
  for (const name in views) byId(name).hidden = name !== shown.view;
  details.render(shown);
  views[shown.view].render(shown);
}

let rendered;
const total = (kind) => counted(vault.tables.filter((table) => table.kind === kind).length, kind);
byId("totals").textContent = ["hub", "link", "satellite"].map(total).join(" · ");
byId("views").onclick = (event) => event.target.value && go({ view: event.target.value });
window.addEventListener("hashchange", () => location.hash !== rendered && render());
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !byId("matches").hidden) byId("matches").hidden = true;
  else if (event.key === "Escape") go({ table: "" });
  else if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    byId("search").select();
  }
});
for (const part of [...Object.values(views), search]) part.start();
render();
