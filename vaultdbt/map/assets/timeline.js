// One key's deliveries, and what each did to its satellites.

const timeline = {
  // Each outcome's heading, and the kind of its dot.
  OUTCOMES: {
    first: ["First version", "stored"],
    changed: ["New version", "stored"],
    deleted: ["Tombstone", "ended"],
    returned: ["New version", "stored"],
    repeated: ["Repeated version", "stored"],
    seen: ["Recorded", "stored"],
    same: ["No version", "passed"],
    skipped: ["No version", "passed"],
    differs: ["The source differs", "passed"],
    outranked: ["Outranked", "passed"],
    unread: ["Not loaded yet", "passed"],
    quarantined: ["Quarantined", "flagged"],
    refused: ["Refused", "flagged"],
    corrected: ["Corrected", "flagged"],
    backfilled: ["Backfilled", "flagged"],
    rewound: ["Rewound", "flagged"],
  },
  drawn: null,
  table: "",

  start() {
    const label = ({ hub, key }) => `${hub}: ${key ? key.map((part) => part ?? "NULL").join(", ") : "a withheld key"}`;
    byId("timeline-key").append(...vault.timelines.map((one) => new Option(label(one))));
    byId("timeline-key").onchange = (event) => go({ timeline: String(event.target.selectedIndex) }, { replace: true });
  },

  // The position of a timeline that shows a hub or satellite, or -1. The one that was last seen goes first.
  positionOf(name) {
    const shows = (one) => one && (one.hub === name || one.tracks.some(({ satellite }) => satellite === name));
    return shows(this.drawn) ? vault.timelines.indexOf(this.drawn) : vault.timelines.findIndex(shows);
  },

  render({ table, timeline: position }) {
    const chosen = vault.timelines[position || Math.max(0, this.positionOf(table))];
    byId("timeline-key").selectedIndex = vault.timelines.indexOf(chosen);
    if (chosen !== this.drawn) this.draw(chosen);
    if (table !== this.table) this.reveal(table);
  },

  reveal(table) {
    this.table = table;
    [...byId("tracks").querySelectorAll(".chip")].find((chip) => chip.dataset.table === table)?.scrollIntoView();
  },

  draw(chosen) {
    this.drawn = chosen;
    const track = ({ satellite, events, earlier }) => [
      html("h3", {}, chip(satellite, () => go({ view: "model", focus: "", table: satellite }))),
      earlier > 0 && html("p", {}, `Before these: ${counted(earlier, "more event")}.`),
      events.length ? html("ol", { class: "events" }, events.map((event) => this.event(event))) : html("p", {}, "No delivery has shown this key."),
    ];
    fill(byId("tracks"), chosen.tracks.length ? chosen.tracks.map(track) : html("p", {}, "This hub has no satellite that can be shown."));
  },

  event({ date, source, sequence, outcome, why, difference: { changes, left, joined }, hashdiff }) {
    const [heading, dot] = this.OUTCOMES[outcome];
    const isOpening = outcome === "first" || outcome === "returned";
    const entry = (term, ...values) => [html("dt", {}, term), html("dd", {}, values)];
    const entries = [
      ...changes.map(([column, before, after]) =>
        entry(wrappable(column), !isOpening && [html("del", {}, shownValue(before)), " → "], html("ins", {}, shownValue(after))),
      ),
      ...left.map((row) => entry("lacks", html("del", {}, row))),
      ...joined.map((row) => entry("adds", html("ins", {}, row))),
    ];
    return html(
      "li",
      { "data-outcome": outcome, class: dot },
      html(
        "div",
        { class: "when" },
        html("time", {}, date?.replace(/ 00:00:00$/, "") ?? "No load date"),
        sequence && html("small", {}, `sequence ${sequence}`),
        html("small", {}, source),
      ),
      html(
        "div",
        { class: "what" },
        html("b", {}, heading),
        hashdiff && html("code", { class: "hash", title: `hashdiff ${hashdiff}` }, hashdiff),
        html("p", {}, why),
        entries.length > 0 && html("dl", {}, entries),
      ),
    );
  },
};
