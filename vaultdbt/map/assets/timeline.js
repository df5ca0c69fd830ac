// One key's deliveries, and what each did to its satellites.

const timeline = {
  OUTCOMES: {
    first: "First version",
    changed: "New version",
    deleted: "Tombstone",
    returned: "New version",
    repeated: "Repeated version",
    seen: "Recorded",
    same: "No version",
    skipped: "No version",
  },

  start() {
    const label = ({ hub, key }) => `${hub}: ${key ? key.map((part) => part ?? "NULL").join(", ") : "a withheld key"}`;
    byId("timeline-key").append(...vault.timelines.map((one) => new Option(label(one))));
    byId("timeline-key").onchange = () => this.draw();
  },

  render({ table }) {
    const position = vault.timelines.findIndex(({ hub }) => hub === table);
    if (position >= 0) byId("timeline-key").selectedIndex = position;
    this.draw();
  },

  draw() {
    const { tracks } = vault.timelines[byId("timeline-key").selectedIndex];
    const track = ({ satellite, events, earlier }) => [
      html("h3", {}, chip(satellite, () => go({ view: "model", focus: "", table: satellite }))),
      earlier > 0 && html("p", {}, `Before these: ${counted(earlier, "more delivery")}.`),
      events.length ? html("ol", { class: "events" }, events.map((event) => this.event(event))) : html("p", {}, "No delivery has shown this key."),
    ];
    fill(byId("tracks"), tracks.length ? tracks.map(track) : html("p", {}, "This hub has no satellite that can be shown."));
  },

  event({ date, source, outcome, why, changes, hashdiff }) {
    const isOpening = outcome === "first" || outcome === "returned";
    const change = ([column, before, after]) => [
      html("dt", {}, column),
      html("dd", {}, !isOpening && [html("del", {}, shownValue(before)), " → "], html("ins", {}, shownValue(after))),
    ];
    return html(
      "li",
      { "data-outcome": outcome },
      html("div", { class: "when" }, html("time", {}, date.replace(" 00:00:00", "")), html("small", {}, source)),
      html(
        "div",
        { class: "what" },
        html("b", {}, this.OUTCOMES[outcome]),
        hashdiff && html("code", { title: hashdiff }, `hashdiff ${hashdiff.slice(0, 8)}…`),
        html("p", {}, why),
        changes.length > 0 && html("dl", {}, changes.map(change)),
      ),
    );
  },
};
