// The modal dialog. It has an entry of its own in the history, so that Back closes it and leaves the page alone.
const dialog = document.getElementById("form");
let leaving = false;

export function showDialog(content) {
  dialog.replaceChildren(content);
  dialog.showModal();
  history.pushState("form", "");
  leaving = false;
}

export function closeDialog() {
  if (!leaving && history.state === "form") {
    leaving = true;
    history.back();
  }
}

addEventListener("popstate", () => {
  leaving = true;
  dialog.close();
});
dialog.addEventListener("cancel", (event) => {
  event.preventDefault();
  closeDialog();
});

// The second half of a double-click, or a key that is held down, is meant for what was there before it.
function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}
dialog.addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
dialog.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event));
