// A browser would break a line at these hyphens.
const HYPHENATED = /([\d.]+e-\d+|[Tt]ype-II?)/;

function keepWhole(box) {
  const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT), found = [];
  while (walker.nextNode()) if (HYPHENATED.test(walker.currentNode.data)) found.push(walker.currentNode);
  const whole = (textContent) => Object.assign(document.createElement("span"), { className: "unbroken", textContent });
  for (const node of found) node.replaceWith(...node.data.split(HYPHENATED).map((part, index) => (index % 2 ? whole(part) : part)));
}

// Shows HTML that the server built with every string escaped. Unlike Panel's own panes it asks for no new
// page layout when it changes, which is what lets it change on every frame.
export function render({ model }) {
  const box = document.createElement("div");
  box.className = "text zoomed";
  if (model.aria_role) box.setAttribute("role", model.aria_role);
  const keyOf = (row) => row && `[data-pick="${row.dataset.pick}"]${row.dataset.step ? `[data-step="${row.dataset.step}"]` : ""}`;
  const getContent = watchOverride(model, "content", fill);
  let followed = null;

  function fill() {
    const focused = keyOf(box.querySelector("[data-pick]:focus"));
    box.innerHTML = getContent();
    keepWhole(box);
    if (focused) box.querySelector(focused)?.focus({ preventScroll: true });
    follow();
  }

  // Keeps the selected row in sight, or in a list of events the one that the run has reached.
  function follow() {
    const row = box.querySelector("tr.selected") ?? box.querySelector("tr.reached");
    if (keyOf(row) === followed || !box.clientHeight) return; // in this order: measuring forces a layout
    if (row) {
      const { top, height } = row.getBoundingClientRect(), offset = top - box.getBoundingClientRect().top;
      if (offset < 0 || offset + height > box.clientHeight) box.scrollTop += offset - 24;
    }
    followed = keyOf(row);
  }

  function pick(event) {
    const data = event.target.closest("[data-pick]")?.dataset;
    if (!data) return;
    event.preventDefault();
    model.send_msg({ picked: Number(data.pick), step: data.step ? Number(data.step) : null });
  }

  let width = 0;
  function holdHeight() {
    const { offsetWidth, offsetHeight } = box;
    const least = offsetWidth === width ? `${offsetHeight}px` : "";
    width = offsetWidth;
    requestAnimationFrame(() => (box.style.minHeight = least)); // an observer may not resize what it observes
  }

  if (model.steady) new ResizeObserver(holdHeight).observe(box);
  // On the press, because rows are replaced while the run plays and a click needs the same row twice.
  box.addEventListener("mousedown", pick);
  box.addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && pick(event));
  model.on("content", fill);
  model.on("after_layout", follow);
  model.on("sent", () => {
    const frame = model.sent;
    requestAnimationFrame(() => model.send_msg({ painted: frame }));
  });
  if (model.seen === false) requestAnimationFrame(() => model.send_msg({ seen: true }));
  fill();
  return box;
}
