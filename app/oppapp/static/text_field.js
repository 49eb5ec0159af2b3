export function render({ model }) {
  const box = document.createElement("label");
  box.innerHTML = '<span><span></span></span><input type="text" spellcheck="false"><small></small>';
  const [name, input, help] = box.querySelectorAll("span span, input, small");
  name.textContent = input.ariaLabel = model.label;
  help.textContent = model.help;

  const report = (event) => model.send_msg({ text: input.value, event });
  input.addEventListener("input", () => report("input"));
  input.addEventListener("change", () => report("change"));
  input.addEventListener("keydown", (event) => event.key === "Enter" && report("enter"));
  // The server's answer to an earlier edit must not undo what is being typed.
  model.on("value", () => input.matches(":focus") || (input.value = model.value));
  input.value = model.value;
  return box;
}
