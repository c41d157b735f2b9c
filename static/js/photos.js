/** Photos by picker, paste or drop. `root` holds _photo_picker.html and a button with data-add-photo. */
import { api } from "./api.js";
import { fromTemplate } from "./page.js";

export function thumbnail(id) {
  return show(fromTemplate("thumbnail"), id);
}

function show(item, id) {
  item.dataset.photo = id;
  Object.assign(item.querySelector("img"), { src: `/photos/${id}.jpg`, hidden: false });
  item.removeAttribute("aria-busy");
  return item;
}

/** `onChange(ids)` follows an upload or a removal. `settled()` waits for uploads, and says whether all arrived. */
export function photoPicker(root, { onChange, onError, dropZone = root }) {
  const list = root.querySelector("[data-thumbnails]");
  const input = root.querySelector("[data-photo-input]");
  const button = root.querySelector("[data-add-photo]");
  const ids = () => [...list.querySelectorAll("[data-photo]")].map((item) => item.dataset.photo);
  let queue = Promise.resolve();
  let failures = 0;

  // One at a time, which keeps the server's memory low and a slow line usable.
  function add(files) {
    for (const file of files) {
      const item = list.appendChild(fromTemplate("thumbnail"));
      item.setAttribute("aria-busy", "true");
      queue = queue.then(() => item.isConnected && upload(file, item));
    }
  }

  async function upload(file, item) {
    const body = new FormData();
    body.append("file", file);
    try {
      show(item, (await api("/api/photos", { body })).id);
      onChange(ids());
    } catch (error) {
      failures += 1;
      item.remove();
      error.message = `${file.name}: ${error.message}`;
      onError(error);
    }
  }

  button.addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    add([...input.files]);
    input.value = "";
  });
  list.addEventListener("click", (event) => {
    if (!event.target.closest("button")) return;
    event.target.closest("li").remove();
    button.focus();
    onChange(ids());
  });
  root.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    // Word and Excel put a picture of the copied text beside the text itself.
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    add([...files]);
  });
  for (const name of ["dragover", "dragleave", "drop"]) {
    dropZone.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      root.classList.toggle("dropping", name === "dragover");
      if (name === "drop") add([...event.dataTransfer.files]);
    });
  }

  return {
    ids,
    set: (photos) => list.replaceChildren(...photos.map(thumbnail)),
    async settled() {
      const before = failures;
      for (let awaited; awaited !== queue; ) await (awaited = queue);
      return failures === before;
    },
  };
}
