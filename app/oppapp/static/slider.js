const SETTLE_MS = 400;
const CONTROLS = { slider: '<input type="range" min="0">', menu: "<select></select>", switch: '<input type="checkbox">' };

// A slider, a menu or a switch. Whichever it is, the visitor picks a position.
export function render({ model }) {
  const box = document.createElement("label");
  box.className = model.kind;
  box.innerHTML = `<span><span></span> <b></b></span>${CONTROLS[model.kind]}<small></small>`;
  const [name, text, input, help] = box.querySelectorAll("span span, b, input, select, small");
  const position = model.kind === "switch" ? "checked" : "value";
  const getPosition = watchOverride(model, "position", show);
  let settling = null;

  function list() {
    if (model.kind === "menu") input.replaceChildren(...model.choices.map((choice, index) => new Option(choice, index)));
    show();
  }

  function show() {
    for (const [node, words] of [[name, model.label], [help, model.help], [text, model.text]])
      if (node.textContent !== words) node.textContent = words;
    input.setAttribute("aria-label", model.label);
    if (model.kind === "slider") input.max = model.last;
    if (model.text) input.setAttribute("aria-valuetext", model.text);
    input.disabled = model.disabled;
    // The server's answer to an earlier move must not pull the handle from under the visitor.
    if (settling === null) input[position] = getPosition();
  }

  input.addEventListener("input", () => {
    clearTimeout(settling);
    settling = setTimeout(() => ((settling = null), show()), SETTLE_MS);
    model.send_msg({ position: Number(input[position]) });
  });
  model.on(["label", "help", "text", "last", "disabled", "position"], show);
  model.on("choices", list);
  list();
  return box;
}
