// The dialog around a form: opening it, its plan and its YAML, applying it, and what the API server says.
import { submit } from "/api.js";
import { createEditor } from "/editor.js";
import { html, nothing, render } from "/lit-html/lit-html.js";
import { sentence } from "/parts.js";
import { planView } from "/plan.js";

const dialog = document.getElementById("form");
const message = (tone, text) =>
  html`<p class="message ${tone}" role=${tone === "bad" ? "alert" : "status"}>${sentence(text)}</p>`;

class OpenForm {
  fields = Object.assign(document.createElement("div"), { className: "fields" });
  root = document.createElement("div");
  opened = null;
  editor = null;
  busy = false;
  edits = 0;
  /** What has been said of the answers as they are. It goes when they change. */
  said = {};

  constructor(kind) {
    this.kind = kind;
  }

  async open(target) {
    dialog.replaceChildren(this.root);
    this.draw();
    dialog.showModal();
    await this.attempt(async () => {
      this.opened = await submit(this.kind, { action: "open", ...target });
      this.draw();
      this.editor = await createEditor(this.fields, this.opened.schema, this.opened.answers, () => this.forget());
      this.fields.addEventListener("input", () => this.forget(true));
      [...this.fields.querySelectorAll(":is(input, select, button):enabled")]
        .find((each) => each.checkVisibility())
        ?.focus();
    });
  }

  /** The editor also reports a change when a field only loses the focus. */
  forget(surely = false) {
    if (surely || JSON.stringify(this.editor?.getValue()) !== this.sent) {
      this.edits++;
      this.said = {};
      this.draw();
    }
  }

  async attempt(work) {
    if (this.busy) {
      return;
    }
    this.busy = true;
    this.draw();
    try {
      await work();
    } catch (error) {
      this.said = { refusal: error.message };
    }
    this.busy = false;
    this.draw();
    this.root.querySelector(".answer > :last-child")?.scrollIntoView({ block: "nearest" });
  }

  send(action) {
    const { namespace, name, stored } = this.opened;
    const answers = this.editor.getValue();
    this.sent = JSON.stringify(answers);
    const errors = action === "delete" ? [] : this.editor.validate();
    if (errors.length > 0) {
      this.editor.setOption("show_errors", "always");
      const title = this.editor.getEditor(errors[0].path)?.schema.title ?? errors[0].path.replace("root.", "");
      throw new Error(`${title}: ${errors[0].message}`);
    }
    return submit(this.kind, { action, namespace, name, stored, answers });
  }

  showYaml() {
    return this.attempt(async () => {
      const { yaml } = this.said.yaml ? {} : await this.send("yaml");
      this.said = { ...this.said, yaml };
    });
  }

  get needsPlan() {
    return this.kind === "pool" && !this.said.planned;
  }

  proceed(event) {
    event.preventDefault();
    if (!this.editor || this.opened.readOnly || this.said.applied) {
      return;
    }
    // Enter submits before the field has told the editor of its text.
    document.activeElement.dispatchEvent(new Event("change"));
    this.attempt(async () => {
      if (this.needsPlan) {
        const edits = this.edits;
        const preview = await this.send("preview");
        // A field that was edited meanwhile makes it the plan of other answers.
        this.said = edits === this.edits ? { ...preview, planned: true } : {};
      } else {
        this.finish(await this.send("apply"));
      }
    });
  }

  remove() {
    return this.attempt(async () => {
      if (this.said.deleting) {
        this.finish(await this.send("delete"));
      } else {
        this.sent = JSON.stringify(this.editor.getValue());
        this.said = {
          deleting: true,
          warnings: ["Deleting the pool removes the vGPUs that it made, each once it is idle."],
        };
      }
    });
  }

  finish({ warnings }) {
    if (warnings.length === 0) {
      this.close();
    } else {
      this.said = { applied: true, warnings };
      this.editor.disable();
    }
  }

  close() {
    if (this.root.isConnected) {
      dialog.close();
    }
  }

  buttons() {
    const { applied, yaml, deleting } = this.said;
    const canWrite = this.editor && !this.opened.readOnly && !applied;
    return html`
      ${this.editor && !applied ? html`<button type="button" aria-expanded=${Boolean(yaml)} @click=${() => this.showYaml()}>YAML</button>` : nothing}
      ${
        canWrite && this.kind === "pool" && this.opened.name
          ? html`
        <button type="button" class="danger" @click=${() => this.remove()}>${deleting ? "Really delete" : "Delete"}</button>`
          : nothing
      }
      <span class="gap"></span>
      <button type="button" @click=${() => this.close()}>${canWrite ? "Cancel" : "Close"}</button>
      ${canWrite ? html`<button type="submit" class="primary" aria-disabled=${this.busy}>${this.needsPlan ? "Show plan" : "Apply"}</button>` : nothing}`;
  }

  draw() {
    const { schema, namespace, name, notes = [], readOnly } = this.opened ?? {};
    const { refusal, plan, warnings = [], yaml, applied } = this.said;
    render(
      html`
      <form novalidate aria-busy=${this.busy} @submit=${(event) => this.proceed(event)}>
        <header>
          <h2 id="form-title">${schema?.title ?? (refusal ? "The form cannot be opened" : "Opening")}
            <span class="muted">${namespace ? `${namespace}/${name}` : name}</span></h2>
          <p class="muted">${schema?.description}</p>
        </header>
        <div class="body">
          ${readOnly ? message("warn", readOnly) : nothing} ${notes.map((note) => message("plain", note))}
          ${this.fields}
          <div class="answer">
            ${refusal ? message("bad", refusal) : nothing} ${applied ? message("good", "Applied, with a warning.") : nothing}
            ${warnings.map((text) => message("warn", text))} ${plan ? planView(plan) : nothing}
            ${
              yaml
                ? html`
              <section aria-label="YAML">
                <h3>YAML <button type="button" @click=${() => navigator.clipboard.writeText(yaml)}>Copy</button></h3>
                <pre>${yaml}</pre>
              </section>`
                : nothing
            }
          </div>
        </div>
        <footer>${this.buttons()}</footer>
      </form>`,
      this.root,
    );
  }
}

/** The target has the object's namespace and name, or for a new vGPU its gpu. */
export const openForm = (kind, target) => new OpenForm(kind).open(target);
