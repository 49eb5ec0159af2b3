const CORNERS = { false: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4", true: "M3 3l10 10M13 3L3 13" };

// Lifts the card around it into the browser's top layer, which nothing on the page can clip or cover.
export function render({ model }) {
  const button = document.createElement("button");
  button.className = "icon";
  button.innerHTML = '<svg viewBox="0 0 16 16"><path/></svg>';
  let card = null;
  const isOpen = () => Boolean(card?.popover);

  function show() {
    button.title = isOpen() ? "Back to the page (Esc)" : "Enlarge";
    button.ariaLabel = isOpen() ? "Back to the page" : `Enlarge: ${model.subject}`;
    button.querySelector("path").setAttribute("d", CORNERS[isOpen()]);
  }

  function toggle() {
    card.popover = isOpen() ? null : "manual";
    if (isOpen()) card.showPopover();
    for (const [type, listener] of [["keydown", escape], ["focusin", keepFocus]])
      document[isOpen() ? "addEventListener" : "removeEventListener"](type, listener, true);
    show();
    button.focus();
    model.send_msg({ enlarged: isOpen(), wide: innerWidth >= 1000 });
  }

  const escape = (event) => event.key === "Escape" && toggle();
  // The focus must not go behind the card. The document hears of it only when it comes from outside the page.
  const keepFocus = (event) => event.composedPath().includes(card) || button.focus();
  const holdFocus = (event) => isOpen() && event.relatedTarget && button.focus();

  function attach() {
    if (card) return;
    for (card = button; card && !card.classList.contains("card"); ) card = card.getRootNode().host;
    if (!card) return;
    card.addEventListener("focusout", holdFocus);
    suitFingers(card, isOpen);
  }

  button.addEventListener("click", () => (attach(), toggle()));
  model.on("after_layout", attach);
  model.on("subject", show);
  show();
  return button;
}

function suitFingers(card, isOpen) {
  // In the page a swipe scrolls, and must not drag what it starts on.
  card.addEventListener("pointermove", (event) => event.pointerType === "touch" && !isOpen() && event.stopPropagation(), true);
  // A finger cannot hover, so a tap does that for it until the next touch.
  card.addEventListener("click", (event) => {
    if (event.pointerType !== "touch") return;
    const [target] = event.composedPath(), { clientX, clientY } = event;
    const tell = (type) => target.dispatchEvent(new PointerEvent(type, { clientX, clientY, isPrimary: true, pointerType: "mouse" }));
    tell("pointermove");
    document.addEventListener("pointerdown", () => tell("pointerleave"), { once: true, capture: true });
  });
}
