// A row of buttons. They outlive a change of name, so that Play keeps the keyboard's focus when it becomes Pause.
export function render({ model }) {
  const row = document.createElement("div");
  row.className = `buttons ${model.look}`;
  if (model.look === "tabs") row.role = "tablist";
  const buttons = model.names.map((_, index) => {
    const button = row.appendChild(document.createElement("button"));
    if (model.look === "tabs") button.role = "tab";
    button.addEventListener("click", () => model.send_msg({ pressed: model.names[index] }));
    return button;
  });

  function show() {
    const state = { tabs: "aria-selected", choice: "aria-pressed" }[model.look];
    model.names.forEach((name, index) => {
      const button = buttons[index], short = model.labels[name];
      button.textContent = short ?? name;
      button.disabled = model.disabled.includes(name);
      if (short) button.title = button.ariaLabel = name;
      if (state) button.setAttribute(state, name === model.chosen);
    });
  }

  model.on(["names", "chosen", "disabled"], show);
  show();
  return row;
}
