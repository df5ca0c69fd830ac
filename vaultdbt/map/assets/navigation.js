// What is shown lives in the address, so that Back works and a view can be passed on.

function place() {
  const { view, table, column, focus, grouping, key, timeline } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const position = (text, list) => (/^\d+$/.test(text) && text in list ? text : "");
  return {
    view: [...byId("views").children].some((button) => button.value === view) ? view : "model",
    table: tables.has(table) ? table : "",
    column: tables.get(table)?.columns.some(({ name }) => name === column) ? column : "",
    focus: tables.get(focus)?.kind === "hub" ? focus : "",
    grouping: grouping === "medallion" ? grouping : "",
    key: position(key, vault.hashing.keys),
    timeline: position(timeline, vault.timelines),
  };
}

const addressOf = (shown) => `#${new URLSearchParams(Object.entries(shown).filter(([, value]) => value))}`;

// Returns whether anything has changed. With `replace`, Back skips the view that is left.
function go(change, { replace = false } = {}) {
  const address = addressOf({ ...place(), ...("table" in change && { column: "" }), ...change });
  if (address === addressOf(place())) return false;
  history[replace ? "replaceState" : "pushState"](null, "", address);
  visits.arrive();
  return true;
}

// The zoom and the scrolling change too often for the address, so they are kept for each entry of the history.
const visits = {
  left: new Map(),
  current: null,

  arrive() {
    const scrolled = [document.scrollingElement, byId("details"), ...document.querySelectorAll("main .scroll")];
    this.left.set(this.current, {
      camera: diagram.viewport.camera,
      offsets: scrolled.map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]),
    });
    if (history.state === null) history.replaceState(Math.random(), "");
    this.current = history.state;
    render();
    const { camera, offsets = [] } = this.left.get(this.current) ?? {};
    if (camera && place().view === "model") diagram.viewport.camera = camera;
    offsets.forEach((offset, n) => scrolled[n].scrollTo(...offset));
  },
};
