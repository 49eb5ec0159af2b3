// An icon that opens a row of file formats. The row stays open, and says why, if there is nothing to save.
export function render({ model }) {
  const box = document.createElement("div");
  box.className = "save";
  box.innerHTML = `<button class="icon" title="Save as a figure"><svg viewBox="0 0 16 16">
    <path d="M8 2v8M4.5 7L8 10.5 11.5 7M2 11v3h12v-3"/></svg></button><div><span class="buttons"></span><small role="status"></small></div>`;
  const [opener, menu] = box.children, [row, status] = menu.children;
  opener.ariaLabel = `Save: ${model.subject}`;

  function show(open, words = "") {
    menu.hidden = !open;
    opener.ariaExpanded = open;
    status.textContent = words;
    document[open ? "addEventListener" : "removeEventListener"]("pointerdown", closeFromOutside, true);
  }
  const closeFromOutside = (event) => event.composedPath().includes(box) || show(false);

  function close() {
    if (menu.matches(":focus-within")) opener.focus();
    show(false);
  }

  for (const format of model.formats) {
    const button = row.appendChild(document.createElement("button"));
    button.textContent = format.toUpperCase();
    button.addEventListener("click", () => (show(true, "Drawing…"), model.send_msg({ format })));
  }
  opener.addEventListener("click", () => show(menu.hidden));
  box.addEventListener("keydown", (event) => event.key === "Escape" && close());
  model.on("msg:custom", ({ filename, base64, problem }) => {
    if (problem) return show(true, problem);
    download(filename, base64);
    close();
  });
  show(false);
  return box;
}
