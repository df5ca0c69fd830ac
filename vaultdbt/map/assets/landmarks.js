// The names of hubs, for a diagram that is too far away to read. Their size is fixed, so they must make room for each other.

class Landmarks {
  static HEIGHT = 14;
  static SHIFTS = [0, -0.5, 0.5, -1, 1];

  // The first of `boxes` get their place first.
  constructor(boxes) {
    const pen = html("canvas").getContext("2d");
    pen.font = `700 11px ${getComputedStyle(document.body).fontFamily}`;
    this.labels = boxes.map(({ name, x, y }) => {
      const { subject } = tables.get(name);
      const element = svg("text", { class: "landmark", x, y, "data-table": name }, subject);
      return { x, y, element, width: pen.measureText(subject).width + 6 };
    });
  }

  // A name that finds no room appears on zooming in.
  arrange(scale) {
    const taken = [];
    for (const { x, y, width, element } of this.labels) {
      const collides = (spot) => (other) =>
        Math.abs(spot.x - other.x) < (width + other.width) / 2 && Math.abs(spot.y - other.y) < Landmarks.HEIGHT;
      const spots = Landmarks.SHIFTS.map((shift) => ({ x: x * scale, y: y * scale + shift * Landmarks.HEIGHT, width }));
      const free = spots.find((spot) => !taken.some(collides(spot)));
      element.toggleAttribute("hidden", !free);
      if (!free) continue;
      taken.push(free);
      element.setAttribute("y", free.y / scale);
    }
  }
}
