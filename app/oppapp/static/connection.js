const ASK_EVERY_MS = 3000;
const MOST_UNANSWERED = 3; // counted, not timed: a sleeping laptop's clock jumps
const GRACE_MS = 2000; // for a busy server's answer, or for a page that is being left

export function render({ model }) {
  const notice = document.createElement("div");
  notice.className = "lost";
  notice.hidden = true;
  notice.innerHTML = "<span></span> <button>Reload now</button>";
  const [words, button] = notice.children;
  let unanswered = 0, closed = false, leaving = false, probing = false;
  const lost = () => !leaving && (closed || unanswered > MOST_UNANSWERED);

  function show() {
    notice.hidden = !lost();
    notice.role = lost() ? "alert" : null;
    const next = model.has_upload
      ? "Reloading keeps your settings, but the file must be uploaded again."
      : "This page comes back by itself when the server does.";
    words.textContent = lost() ? `The connection to the server is lost. ${next}` : "";
  }

  // A server that serves a file, yet still does not answer us, is up: only our connection is gone.
  async function reloadIfServed() {
    probing = true;
    const address = new URL("static/js/bokeh.min.js", location.href);
    const served = await fetch(address, { method: "HEAD", cache: "no-store", signal: AbortSignal.timeout(5000) })
      .then((response) => response.status < 500, () => false);
    setTimeout(() => (served && lost() ? location.reload() : (probing = false)), GRACE_MS);
  }

  function check() {
    if (!closed) model.send_msg({ asked: ++unanswered });
    show();
    if (lost() && !probing && !model.has_upload && !document.hidden) reloadIfServed();
  }

  model.on("msg:custom", () => ((unanswered = 0), show()));
  addEventListener("lab-socket-closed", () => ((closed = true), setTimeout(check, 300)));
  addEventListener("pagehide", () => (leaving = true));
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  button.addEventListener("click", () => location.reload());
  setInterval(check, ASK_EVERY_MS);
  return notice;
}
