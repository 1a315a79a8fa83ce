// Returns whether the element's text was copied. If it was not, the text is left selected.
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    return true;
  } catch {
    // The clipboard API is missing on plain HTTP, and a browser may refuse it anywhere.
    getSelection().selectAllChildren(source);
    return document.execCommand("copy");
  }
}

// Copy buttons stay hidden without JavaScript; their text can always be selected by hand.
for (const button of document.querySelectorAll("button[data-copy]")) {
  const source = document.getElementById(button.dataset.copy);
  const label = button.textContent;
  const failure = document.createElement("span");
  failure.className = "error not-copied";
  failure.setAttribute("role", "alert");
  failure.textContent = button.dataset.failed;
  button.hidden = false;
  button.addEventListener("click", async () => {
    failure.remove();
    if (await copy(source)) {
      button.textContent = button.dataset.done;
      setTimeout(() => (button.textContent = label), 2000);
    } else {
      source.classList.remove("unseen");
      button.after(failure);
    }
  });
}

// A browser cannot point at a mistake in a folded field, and would silently not send the form.
document.addEventListener(
  "invalid",
  (event) => event.target.closest("details")?.setAttribute("open", ""),
  { capture: true },
);

// Preselect the browser's time zone for new times. A start or an expiry that is set keeps its zone.
for (const select of document.querySelectorAll("select[name=time_zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const known = [...select.options].some((option) => option.value === zone);
  const { starts_at, expires_at } = select.form.elements;
  if (known && !starts_at?.value && !expires_at.value) select.value = zone;
}

for (const button of document.querySelectorAll("button[data-tick-all]")) {
  const boxes = [...button.form.querySelectorAll(`input[name=${button.dataset.tickAll}]`)];
  button.hidden = false;
  button.addEventListener("click", () => {
    const tick = boxes.some((box) => !box.checked);
    for (const box of boxes) box.checked = tick;
  });
}

// A box that mostly takes one address sends it on Enter, as a one-line field would.
for (const box of document.querySelectorAll("textarea[data-enter-sends]")) {
  box.addEventListener("keydown", (event) => {
    const isOneWord = /^\S+$/.test(box.value.trim());
    if (event.key === "Enter" && isOneWord && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      box.form.requestSubmit();
    }
  });
}

// Files that are dropped or pasted anywhere on the page join those in the form. They are not sent
// before a click, since a clipboard may hold something private by mistake.
for (const input of document.querySelectorAll("input[data-takes-drops]")) {
  const take = (event, { files }) => {
    if (!files.length) return;
    event.preventDefault();
    const all = new Map([...input.files, ...files].map((file) => [`${file.size} ${file.name}`, file]));
    const chosen = new DataTransfer();
    for (const file of all.values()) chosen.items.add(file);
    input.files = chosen.files;
    input.form.querySelector("button").focus();
  };
  document.addEventListener("dragover", (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
  document.addEventListener("drop", (event) => take(event, event.dataTransfer));
  document.addEventListener("paste", (event) => {
    // Office programs copy a picture of the selected text along with it.
    const isText = ["text/plain", "text/html"].every((type) => event.clipboardData.getData(type));
    if (!isText) take(event, event.clipboardData);
  });
  document.getElementById("drop-hint").hidden = !matchMedia("(pointer: fine)").matches;
}
