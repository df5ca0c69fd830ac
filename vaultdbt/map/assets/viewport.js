// Pans and zooms the diagram.

class Viewport {
  static LEGIBLE = 0.45; // below this scale, only hubs are labelled
  static LARGEST_FIT = 1.25;

  // `onFar` is told the scale whenever it is too small to read.
  constructor(frame, scene, onFar) {
    Object.assign(this, { frame, scene, onFar, x: 0, y: 0, scale: 1, bounds: null, isFitted: true });
    this.pointers = new Map();
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => {
      if (event.isPrimary) this.dragged = 0;
      this.pointers.set(event.pointerId, [event.clientX, event.clientY]);
    });
    for (const type of ["pointerup", "pointercancel"]) window.addEventListener(type, (event) => this.pointers.delete(event.pointerId));
    frame.addEventListener("pointermove", (event) => this.drag(event));
    new ResizeObserver(() => this.isFitted && this.fit()).observe(frame);
  }

  get size() {
    return this.frame.getBoundingClientRect();
  }

  get camera() {
    const { x, y, scale, isFitted } = this;
    return { x, y, scale, isFitted };
  }

  set camera({ x, y, scale, isFitted }) {
    if (isFitted) this.fit();
    else this.move(x, y, scale);
  }

  show(boxes) {
    const edges = (centre, extent) => boxes.flatMap((box) => [-0.5, 0.5].map((side) => box[centre] + side * box[extent]));
    const [xs, ys] = [edges("x", "width"), edges("y", "height")];
    this.bounds = boxes.length ? [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)] : null;
    this.fit();
  }

  fit() {
    const { width, height } = this.size;
    this.isFitted = true;
    if (!this.bounds || !width) return;
    const [left, top, right, bottom] = this.bounds;
    const scale = Math.min((width - 48) / (right - left), (height - 48) / (bottom - top), Viewport.LARGEST_FIT);
    this.centre((left + right) / 2, (top + bottom) / 2, scale);
    this.isFitted = true;
  }

  // Moves only if the box cannot be read where it is.
  reveal(box) {
    if (this.isFitted) this.fit();
    const { width, height } = this.size;
    const [x, y] = [this.x + box.x * this.scale, this.y + box.y * this.scale];
    const [marginX, marginY] = [box.width, box.height].map((extent) => (extent * this.scale) / 2);
    const isInside = x >= marginX && x <= width - marginX && y >= marginY && y <= height - marginY;
    if (!isInside || this.scale < Viewport.LEGIBLE) this.centre(box.x, box.y, Math.max(this.scale, 0.75));
  }

  centre(x, y, scale) {
    const { width, height } = this.size;
    this.move(width / 2 - x * scale, height / 2 - y * scale, scale);
  }

  zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const scale = Math.min(3, Math.max(0.01, this.scale * factor));
    this.move(x - ((x - this.x) * scale) / this.scale, y - ((y - this.y) * scale) / this.scale, scale);
  }

  wheel(event) {
    event.preventDefault();
    const { left, top } = this.size;
    this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.clientX - left, event.clientY - top);
  }

  // One pointer pans. With two, the point under each stays there.
  drag({ pointerId, buttons, clientX, clientY }) {
    if (buttons !== 1 || !this.pointers.has(pointerId)) return;
    const [x, y] = this.pointers.get(pointerId);
    const [, other] = [...this.pointers].find(([id]) => id !== pointerId) ?? [];
    this.pointers.set(pointerId, [clientX, clientY]);
    this.dragged += Math.abs(clientX - x) + Math.abs(clientY - y);
    if (!this.wasDragged) return;
    this.frame.setPointerCapture(pointerId);
    if (!other) return this.pan(clientX - x, clientY - y);
    const distance = (toX, toY) => Math.max(1, Math.hypot(toX - other[0], toY - other[1]));
    const { left, top } = this.size;
    this.zoom(distance(clientX, clientY) / distance(x, y), (x + other[0]) / 2 - left, (y + other[1]) / 2 - top);
    this.pan((clientX - x) / 2, (clientY - y) / 2);
  }

  pan(right, down) {
    this.move(this.x + right, this.y + down, this.scale);
  }

  get wasDragged() {
    return this.dragged > 4;
  }

  move(x, y, scale) {
    Object.assign(this, { x, y, scale, isFitted: false });
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.frame.style.setProperty("--scale", scale);
    this.frame.classList.toggle("far", scale < Viewport.LEGIBLE);
    if (scale < Viewport.LEGIBLE) this.onFar(scale);
  }
}
