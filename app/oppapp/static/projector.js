// Plays the reels that the server sends, and tells it how far they have come. It needs reel.js.
const HOLD_MS = 300; // after the visitor acts, so that the server's answer finds the step that they saw

const override = (type, detail) => dispatchEvent(new CustomEvent(type, { detail })); // see override.js

export function render({ model, view }) {
  let take = 0, places = {}, overrideEvents = {}, queue = [], shown = new Map(), unpacking = Promise.resolve();
  let step = null, due = 0, heldUntil = 0, waiting = false, slower = 0, dryAt = null;

  function begin(number) {
    [take, queue, shown, step, due, slower, dryAt] = [number, [], new Map(), null, 0, 0, null];
  }

  async function load(message) {
    const reels = await Promise.all(message.reels.map(unpackReel));
    if (message.take !== take) return;
    // A server that cannot keep up is met by playing evenly at its pace, not by stalling after each reel.
    slower = dryAt === null ? slower / 2 : slower + (performance.now() - dryAt) / message.frames.length;
    dryAt = null;
    queue.push(...message.frames.map(([step, seconds], n) => ({ step, seconds, reels, last: n === message.frames.length - 1 })));
    wait();
  }

  function wait() {
    if (!waiting && queue.length) requestAnimationFrame(tick);
    waiting ||= queue.length > 0;
  }

  // One frame a paint at most, and none in a hidden tab: a slow browser plays slowly, and skips nothing.
  function tick(now) {
    waiting = false;
    if (queue.length && now >= Math.max(due, heldUntil)) {
      const frame = queue.shift(), stay = 1000 * frame.seconds + slower;
      const parts = changedParts(shown, frame.reels.flatMap((reel) => [...reel(frame.step)]));
      patchModels(view.model.document, places, parts);
      for (const [part, value] of parts) if (part in overrideEvents) override(overrideEvents[part], value);
      [step, due] = [frame.step, Math.max(due + stay, now + stay / 2)];
      if (frame.last) model.send_msg({ take, step });
      if (!queue.length) dryAt = due;
    }
    wait();
  }

  // Before any control hears of it, so that a click acts on the step that is on the screen.
  function hold() {
    const now = performance.now();
    if (step !== null || now < heldUntil) heldUntil = now + HOLD_MS;
    if (step === null) return;
    model.send_msg({ take, step, held: true });
    begin(-take);
  }

  model.on("msg:custom", (message) => {
    if (message.take > Math.abs(take)) begin(message.take);
    for (const type of message.restore ?? []) override(type, null);
    if (message.places) ({ places, overrideEvents } = message);
    if (message.reels) unpacking = unpacking.then(() => load(message));
  });
  const acts = ["pointerdown", "keydown", "click", "input"];
  for (const act of acts) addEventListener(act, hold, true);
  model.on("remove", () => acts.forEach((act) => removeEventListener(act, hold, true)));
  return document.createElement("span");
}
