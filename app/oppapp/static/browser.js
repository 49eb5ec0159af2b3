export function render({ model }) {
  let pending = null;

  // Replacing keeps the Back button for leaving the page; browsers limit how often that may be done.
  function follow() {
    if (model.query === null || pending !== null) return;
    pending = setTimeout(() => {
      pending = null;
      history.replaceState(null, "", location.pathname + model.query);
    }, 150);
  }

  model.on("query", follow);
  model.on("msg:custom", (message) => {
    if (message.filename) download(message.filename, message.base64);
    else copy(message.text ?? location.origin + location.pathname + message.query);
  });
  follow();
  return document.createElement("span");
}

// A class served over plain HTTP has no clipboard API, so the text is offered for copying by hand.
function copy(text) {
  const byHand = () => prompt("Copy this:", text);
  if (navigator.clipboard) navigator.clipboard.writeText(text).catch(byHand);
  else byHand();
}
