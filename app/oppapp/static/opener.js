// Until it is pressed, the window's width says whether the sidebar is open, as in layout.css.
export function render({ model }) {
  const row = document.createElement("div"), wide = matchMedia("(min-width: 1000px)");
  row.className = "buttons on-header";
  row.innerHTML = "<button>Settings</button>";
  const button = row.firstChild, isOpen = () => model.opened ?? wide.matches;
  const show = () => (button.ariaExpanded = isOpen());
  button.addEventListener("click", () => model.send_msg({ opened: !isOpen() }));
  wide.addEventListener("change", show);
  model.on("opened", show);
  show();
  return row;
}
