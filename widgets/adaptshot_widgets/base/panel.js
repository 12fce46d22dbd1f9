// Shows the HTML that Python renders, and sends clicks, keys and files back. See panel.py.

const CHUNK = 1 << 20; // The server drops the connection on a message of 10 MiB.
const UPLOAD_LIMIT = 200 << 20;
const TYPING = "textarea, select, input:not([type=range], [type=checkbox], [type=file])";

// Change only what differs, so that focus, typing and dragging survive and nothing flickers.
function morph(shown, wanted) {
  const children = [...wanted.childNodes];
  children.forEach((child, index) => {
    const old = shown.childNodes[index];
    if (!old) shown.append(child);
    else if (old.nodeName !== child.nodeName || old.dataset?.id !== child.dataset?.id) old.replaceWith(child);
    else if (old.nodeType !== Node.ELEMENT_NODE) old.nodeValue = child.nodeValue;
    else update(old, child);
  });
  while (shown.childNodes.length > children.length) shown.lastChild.remove();
}

function update(old, wanted) {
  const { value, checked } = wanted;
  const dragged = old.type === "range" && old.matches(":focus");
  const follows = old.matches(":is(select, input)[data-do]:not([type=file])") && !dragged;
  for (const name of old.getAttributeNames()) {
    if (!wanted.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  morph(old, wanted);
  if (follows) Object.assign(old, old.type === "checkbox" ? { checked } : { value });
}

function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  return ["range", "number"].includes(control.type) ? Number(control.value) : control.value;
}

function messageOf(element) {
  const values = JSON.parse(element.dataset.with ?? "{}");
  for (const control of element.elements ?? [element]) {
    if (control.name) values[control.name] = valueOf(control);
  }
  return { do: element.dataset.do, with: values };
}

function render({ model, el }) {
  el.innerHTML = `<div class="adaptshot" tabindex="0" role="group" aria-label="AdaptShot"
    data-lm-suppress-shortcuts="true"><div></div><div class="toasts"></div></div>`;
  const root = el.firstChild;
  const unanswered = new Set();
  let latestDrag = null;

  function draw(trait, place) {
    const wanted = document.createElement("template");
    wanted.innerHTML = model.get(trait);
    const hadFocus = root.contains(document.activeElement);
    morph(place, wanted.content);
    const focused = document.activeElement;
    if (hadFocus && (!root.contains(focused) || focused.disabled)) {
      (root.querySelector("[data-focus]") ?? root).focus({ preventScroll: true });
    }
  }

  function send(message) {
    const id = Math.random();
    unanswered.add(id);
    root.setAttribute("aria-busy", "true");
    model.send({ ...message, id });
  }

  function receive(message, buffers) {
    if (message.stale) model.send({ shown: true });
    if (message.download && unanswered.size) {
      const href = URL.createObjectURL(new Blob(buffers));
      Object.assign(document.createElement("a"), { href, download: message.download }).click();
      URL.revokeObjectURL(href);
    }
    if (!unanswered.delete(message.answered) || unanswered.size) return;
    root.removeAttribute("aria-busy");
    requestAnimationFrame(() => root.querySelector(".toast.error")?.scrollIntoView({ block: "nearest" }));
    if (latestDrag) send(latestDrag);
    latestDrag = null;
  }

  async function upload(input) {
    const files = [...input.files];
    const message = { ...messageOf(input), upload: input.name };
    input.value = "";
    const tooLarge = files.reduce((bytes, file) => bytes + file.size, 0) > UPLOAD_LIMIT;
    if (tooLarge) return send({ do: "refuse_upload", with: { limit_mb: UPLOAD_LIMIT >> 20 } });
    for (const [file, blob] of files.entries()) {
      for (let start = 0; start === 0 || start < blob.size; start += CHUNK) {
        const chunk = await blob.slice(start, start + CHUNK).arrayBuffer();
        model.send({ chunk: blob.name, file, start }, undefined, chunk.byteLength ? [chunk] : []);
      }
    }
    if (files.length) send(message);
  }

  root.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-do]");
    if (!button || (button.form && button.type === "submit")) return;
    if (!(event.detail > 1 && "once" in button.dataset)) send(messageOf(button));
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    send({ ...messageOf(event.target), do: event.submitter?.dataset.do ?? event.target.dataset.do });
    // The box keeps the focus, or the letters of the next name would run as shortcuts.
    if ("reset" in event.target.dataset) event.target.reset();
  });
  root.addEventListener("input", ({ target }) => {
    if (target.type !== "range" || !target.dataset.do) return;
    // A drag keeps only its newest position while Python is busy, so no stale frame queues.
    if (unanswered.size) latestDrag = messageOf(target);
    else send(messageOf(target));
  });
  root.addEventListener("change", ({ target }) => {
    if (target.type === "file") upload(target);
    else if (target.dataset.do && target.type !== "range") send(messageOf(target));
  });
  root.addEventListener("keydown", (event) => {
    event.stopPropagation(); // or the notebook would move the focus to its cell
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches(TYPING)) return event.key === "Escape" && root.focus();
    if (event.target.type === "range" && event.key.startsWith("Arrow")) return;
    const owner = [...root.querySelectorAll("[data-key]:enabled")]
      .findLast((control) => control.dataset.key.toLowerCase() === event.key.toLowerCase());
    const presses = owner ? !event.key.startsWith("Arrow") : event.key === "Enter";
    if (event.repeat && presses) return event.preventDefault(); // a held U would undo the day
    if (!owner) return;
    event.preventDefault();
    if (owner.matches(TYPING)) owner.focus();
    else owner.click();
  });

  const drawBody = () => draw("html", root.firstChild);
  const drawStatus = () => draw("status", root.lastChild);
  const listeners = { "change:html": drawBody, "change:status": drawStatus, "msg:custom": receive };
  for (const [name, listener] of Object.entries(listeners)) model.on(name, listener);
  drawBody();
  drawStatus();
  model.send({ shown: true });
  // While its own cell has the focus, the panel's keys would change or delete that cell.
  const shown = new ResizeObserver(() => {
    if (!root.isConnected) return;
    shown.disconnect();
    if (document.activeElement === root.closest(".jp-Cell")) root.focus({ preventScroll: true });
  });
  shown.observe(root);
  return () => Object.entries(listeners).forEach(([name, listener]) => model.off(name, listener));
}

export default { render };
