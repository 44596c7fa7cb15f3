// What is wrong with a form's answers, in the words of its own fields.
import { nameOf } from "/editor.js";

/** The field that shows a value. Each item of a list in one line belongs to that line. */
function fieldAt(editor, path) {
  return editor.getEditor(path) ?? fieldAt(editor, path.slice(0, path.lastIndexOf(".")));
}

function explain(field, { path, property, message }) {
  const [, ...below] = path.slice(field.path.length).split(".");
  const value = below.length > 0 ? field.getValue()[below.join(".")] : field.getValue();
  if (property === "type" && (field.schema.items ?? field.schema).type === "integer") {
    return below.length > 0 ? `"${value}" is not a whole number.` : "Enter a whole number.";
  }
  if (value === "") {
    return "Fill this in.";
  }
  if (property === "pattern") {
    const hint = field.schema.pattern === "^/" ? "Start it with /." : field.schema.description;
    return `"${value}" is not valid. ${hint ?? "Use lower-case letters, digits and hyphens."}`;
  }
  return `${message.replace(/^(Value|Object)/, below.length > 0 ? `"${value}"` : "It")}.`;
}

function mark(input, text) {
  input.setAttribute("aria-invalid", "true");
  input.parentNode.append(Object.assign(document.createElement("p"), { className: "error", textContent: text }));
}

export function unmark(element) {
  for (const error of element.querySelectorAll(".error")) {
    error.parentNode.querySelector("[aria-invalid]").removeAttribute("aria-invalid");
    error.remove();
  }
}

function reveal(field) {
  for (let section = field.parent; section; section = section.parent) {
    if (section.collapsed) {
      section.collapse_control.click();
    }
  }
}

/** The answers as the fields show them now. Throws for the first that is wrong, and marks them all. */
export function checkedAnswers(editor) {
  // A text field tells the editor only when it loses the focus, and Enter comes before that.
  if (editor.element.contains(document.activeElement)) {
    document.activeElement.dispatchEvent(new Event("change"));
  }
  const answers = editor.getValue();
  const mistakes = new Map();
  for (const error of editor.validate(answers)) {
    const field = fieldAt(editor, error.path);
    // A field that is hidden has no answer.
    if (field.dependenciesFulfilled && !mistakes.has(field)) {
      mistakes.set(field, explain(field, error));
    }
  }
  unmark(editor.element);
  for (const [field, text] of mistakes) {
    reveal(field);
    if (field.input) {
      mark(field.input, text);
    }
  }
  const [first] = mistakes;
  if (first) {
    first[0].input?.focus();
    throw new Error(`${nameOf(first[0])}: ${first[1]}`);
  }
  return answers;
}
