// A view of hundreds of tables is one stop for Tab, and arrows lead from table to table.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const tableElements = (container) => [...container.querySelectorAll("[data-table][tabindex]")];
const tabStop = (container) => container.querySelector('[data-table][tabindex="0"]');

function setTabStop(container, element = tableElements(container)[0]) {
  tabStop(container)?.setAttribute("tabindex", -1);
  element?.setAttribute("tabindex", 0);
}

function focusNeighbour(container, [right, down]) {
  const centre = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const [x, y] = centre(tabStop(container));
  const ahead = tableElements(container).flatMap((element) => {
    const [otherX, otherY] = centre(element);
    const along = (otherX - x) * right + (otherY - y) * down;
    const aside = Math.abs((otherX - x) * down + (otherY - y) * right);
    return along > 1 ? [{ element, distance: along + 3 * aside }] : [];
  });
  const [nearest] = ahead.sort((a, b) => a.distance - b.distance);
  if (!nearest) return;
  setTabStop(container, nearest.element);
  nearest.element.focus();
}
