// Starts the views, and shows the one that the address names.

const views = { model: diagram, layers, hashing: hashBox, timeline };

function render() {
  const [shown, focused] = [place(), document.activeElement];
  const wasInPanel = byId("details").contains(focused);
  press(byId("views"), shown.view);
  for (const name in views) byId(name).hidden = name !== shown.view;
  details.render(shown);
  views[shown.view].render(shown);
  details.showColumn(shown);
  // What had the focus may be gone. Without a successor, Tab would start again from the top.
  if (focused.checkVisibility()) return;
  if (wasInPanel && !byId("details").hidden) byId("details").focus();
  else focusView();
}

function focusView() {
  const section = byId(place().view);
  (tabStop(section) ?? section.querySelector("select"))?.focus({ preventScroll: true });
}

const total = (kind) => counted(vault.tables.filter((table) => table.kind === kind).length, kind);
byId("totals").textContent = ["hub", "link", "satellite"].map(total).join(" · ");
byId("views").onclick = (event) => event.target.value && go({ view: event.target.value });
history.scrollRestoration = "manual";
window.addEventListener("popstate", () => visits.arrive());
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !byId("matches").hidden) search.close();
  else if (event.key === "Escape") go({ table: "" });
  else if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    byId("search").select();
  }
});
for (const part of [...Object.values(views), search]) part.start();
visits.arrive();
