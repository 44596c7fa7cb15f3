// json-editor, set up for our schemas and for a page that allows no inline style and no markup in text.
const { JSONEditor } = globalThis;
const { themes, editors, resolvers, languages } = JSONEditor.defaults;

// It would pass titles through innerHTML to strip tags, and then sets them as text anyway.
JSONEditor.AbstractEditor.prototype.cleanText = (text) => text;

themes.console = class extends themes.barebones {
  cleanText(text) {
    return text;
  }

  visuallyHidden(element) {
    element?.classList.add("unseen");
  }

  getFormControl(label, input, description, infoText, formName) {
    // The editor checks patterns itself, and a browser reads this attribute in a stricter dialect.
    input.removeAttribute("pattern");
    // It would cut pasted text short without a word.
    input.removeAttribute("maxlength");
    // A checkbox passes no name, and all would then share the id of one description.
    return super.getFormControl(label, input, description, infoText, formName ?? input.id);
  }

  getHiddenLabel(text) {
    return Object.assign(document.createElement("label"), { textContent: text, className: "unseen" });
  }

  getHiddenText(text) {
    return Object.assign(document.createElement("span"), { textContent: text, className: "unseen" });
  }

  getOptInCheckbox() {
    const container = document.createElement("span");
    return { container, label: document.createElement("label"), checkbox: document.createElement("input") };
  }
};

const wordsOf = (text) =>
  text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);

/** A list or a map in one text field. */
const inText = (parse, print) =>
  class extends editors.string {
    build() {
      this.schema = { ...this.schema, format: "text", pattern: undefined };
      super.build();
    }

    setValue(value, initial) {
      super.setValue(typeof value === "string" ? value : print(value), initial);
    }

    getValue() {
      return parse(wordsOf(this.input?.value ?? ""), this.schema);
    }
  };

editors.words = inText(
  (words, schema) => words.map((word) => (schema.items.type === "integer" && /^\d+$/.test(word) ? Number(word) : word)),
  (items) => (items ?? []).join(", "),
);

editors.labels = inText(
  (words) =>
    Object.fromEntries(words.map((word) => word.split(/\s*=\s*(.*)/, 2)).map(([key, value]) => [key, value ?? ""])),
  (labels) =>
    Object.entries(labels ?? {})
      .map(([key, value]) => `${key}=${value}`)
      .join(", "),
);

/** Any text, with a list to pick from. */
editors.suggestions = class extends editors.string {
  build() {
    this.schema = { ...this.schema, format: "text" };
    super.build();
    const list = this.container.appendChild(document.createElement("datalist"));
    list.id = `${this.path}-suggestions`;
    list.append(...this.schema.examples.map((value, index) => new Option(this.options.enum_titles[index], value)));
    this.input.setAttribute("list", list.id);
  }
};

resolvers.unshift((schema) => ["words", "labels", "suggestions"].includes(schema.format) && schema.format);

/** A number that is cleared is back at its default, or else 0. */
editors.integer = class extends editors.integer {
  getValue() {
    const value = super.getValue();
    return value === "" && !this.input.closest("tr") && !this.input.validity.badInput
      ? (this.schema.default ?? 0)
      : value;
  }
};

languages.en.button_delete_row_title_short = "Remove";

/** A field's title, and in a table also its row. */
export function nameOf(field) {
  const row = field.input?.closest("tr");
  if (!row) {
    return field.schema.title;
  }
  const table = field.parent.add_row_button ? field.parent : field.parent.parent;
  return `${field.schema.title}, row ${row.sectionRowIndex + 1} of ${table.schema.title}`;
}

/** A field in a table has only its column's heading, and the buttons say too little when they are read aloud. */
function label(editor) {
  for (const field of Object.values(editor.editors).filter(Boolean)) {
    if (field.input?.closest("tr")) {
      field.input.setAttribute("aria-label", nameOf(field));
      field.input.removeAttribute("aria-labelledby");
      field.input.closest("td").dataset.title = field.schema.title;
    }
    if (field.add_row_button) {
      field.add_row_button.setAttribute("aria-label", `Add a row to ${field.schema.title}`);
      field.add_row_button.textContent = "Add a row";
      // A table that starts empty would show every button that it has.
      field.refreshRowButtons();
      for (const [index, row] of field.rows.entries()) {
        row.delete_button.setAttribute("aria-label", `Remove row ${index + 1} of ${field.schema.title}`);
      }
    }
    if (field.collapse_control) {
      field.collapse_control.setAttribute("aria-label", field.schema.title);
      field.collapse_control.setAttribute("aria-expanded", !field.collapsed);
    }
  }
}

/** A button that removes its own row would take the keyboard's focus with it. */
function keepFocus(editor) {
  for (const table of Object.values(editor.editors).filter((field) => field?.add_row_button)) {
    const onClick = ({ target }) => target.closest(".delete") && table.add_row_button.focus();
    table.table.addEventListener("click", onClick, { capture: true });
  }
  editor.on("addRow", (row) => row.row.querySelector("input, select").focus());
}

const isSet = (value) => (typeof value === "object" && value ? Object.values(value).some(isSet) : value !== undefined);

/** Only a section that says so folds, and a part of an object starts open once it has something in it. */
function prepared(field, value) {
  const folds = field.options?.collapsed === true;
  const collapsed = folds && !(field["x-path"] && isSet(value));
  const children = Object.entries(field.properties ?? {}).map(([name, child]) => [
    name,
    prepared(child, value?.[name]),
  ]);
  return {
    ...field,
    options: { ...field.options, collapsed, disable_collapse: !folds },
    // Every field is shown, and the server drops those that are left empty.
    ...(field.properties && { properties: Object.fromEntries(children), required: Object.keys(field.properties) }),
  };
}

export async function createEditor(element, schema, answers, onChange) {
  const editor = new JSONEditor(element, {
    schema: prepared(schema, answers),
    startval: answers,
    theme: "console",
    disable_theme_rules: true,
    disable_edit_json: true,
    disable_properties: true,
    disable_array_reorder: true,
    disable_array_delete_all_rows: true,
    disable_array_delete_last_row: true,
    prompt_before_delete: false,
    required_by_default: true,
    // See mistakes.js.
    show_errors: "never",
  });
  await editor.promise;
  label(editor);
  keepFocus(editor);
  editor.on("change", () => label(editor));
  editor.on("change", onChange);
  // Its buttons stop their clicks from bubbling.
  element.addEventListener("click", () => requestAnimationFrame(() => label(editor)), { capture: true });
  return editor;
}
