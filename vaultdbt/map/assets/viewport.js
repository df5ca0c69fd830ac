// Pans and zooms the diagram.

class Viewport {
  static LEGIBLE = 0.45; // below this scale, only hubs are labelled
  static LARGEST_FIT = 1.25;

  constructor(frame, scene) {
    Object.assign(this, { frame, scene, x: 0, y: 0, scale: 1, bounds: null, isFitted: true });
    frame.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    frame.addEventListener("pointerdown", () => (this.dragged = 0));
    frame.addEventListener("pointermove", (event) => this.drag(event));
    new ResizeObserver(() => this.isFitted && this.fit()).observe(frame);
  }

  get size() {
    return this.frame.getBoundingClientRect();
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
    const isInside = x > 40 && x < width - 40 && y > 20 && y < height - 20;
    if (!isInside || this.scale < Viewport.LEGIBLE) this.centre(box.x, box.y, Math.max(this.scale, 0.75));
  }

  centre(x, y, scale) {
    const { width, height } = this.size;
    this.move(width / 2 - x * scale, height / 2 - y * scale, scale);
  }

  zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const scale = Math.min(3, Math.max(0.03, this.scale * factor));
    this.move(x - ((x - this.x) * scale) / this.scale, y - ((y - this.y) * scale) / this.scale, scale);
  }

  wheel(event) {
    event.preventDefault();
    const { left, top } = this.size;
    this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event.clientX - left, event.clientY - top);
  }

  drag(event) {
    if (event.buttons !== 1) return;
    this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    if (!this.wasDragged) return;
    this.frame.setPointerCapture(event.pointerId);
    this.move(this.x + event.movementX, this.y + event.movementY, this.scale);
  }

  get wasDragged() {
    return this.dragged > 4;
  }

  move(x, y, scale) {
    Object.assign(this, { x, y, scale, isFitted: false });
    this.scene.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.frame.style.setProperty("--scale", scale);
    this.frame.classList.toggle("far", scale < Viewport.LEGIBLE);
  }
}
