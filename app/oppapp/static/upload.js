const PART_BYTES = 2 ** 21; // a websocket message has a limit on its size

export function render({ model }) {
  const row = document.createElement("div");
  row.className = "buttons filled";
  row.innerHTML = '<button>Choose a file</button><input type="file" hidden>';
  const [button, input] = row.children;
  let file = null;

  // The server asks for each part after the first, so they arrive in order.
  function sendFrom(start) {
    const reader = new FileReader(), sent = file;
    reader.onload = () => {
      const base64 = reader.result.split(",")[1] ?? "";
      if (sent === file) model.send_msg({ name: file.name, size: file.size, start, base64 });
    };
    reader.readAsDataURL(file.slice(start, start + PART_BYTES));
  }

  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    if (!input.files.length) return;
    file = input.files[0];
    input.value = ""; // so that the same file can be chosen again
    sendFrom(0);
  });
  model.on("msg:custom", ({ start }) => sendFrom(start));
  return row;
}
