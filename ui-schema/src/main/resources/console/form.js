// One open form: its plan and its YAML, applying it, and what the cluster says to that.
import { submit } from "/api.js";
import { closeDialog, showDialog } from "/dialog.js";
import { createEditor } from "/editor.js";
import { html, nothing, render } from "/lit-html/lit-html.js";
import { checkedAnswers, unmark } from "/mistakes.js";
import { button, message } from "/parts.js";
import { planView } from "/plan.js";

const POLL_MS = 1000;

class OpenForm {
  fields = Object.assign(document.createElement("div"), { className: "fields" });
  root = document.createElement("div");
  opened = null;
  editor = null;
  busy = false;
  edits = 0;
  /** What the cluster has replied to the current answers. It is cleared when they change. */
  result = {};

  constructor(kind) {
    this.kind = kind;
  }

  async open(target, preset) {
    this.draw();
    showDialog(this.root);
    await this.attempt(async () => {
      this.opened = await submit(this.kind, { action: "open", ...target });
      this.draw();
      const answers = { ...structuredClone(this.opened.stored), ...preset };
      this.editor = await createEditor(this.fields, this.opened.schema, answers, () => this.clearResult());
      this.editor.on("deleteRow", () => unmark(this.fields));
      this.fields.addEventListener("input", ({ target }) => {
        unmark(target.parentNode);
        this.clearResult(true);
      });
      [...this.fields.querySelectorAll(":is(input, select, button):enabled")]
        .find((each) => each.checkVisibility())
        ?.focus();
    });
  }

  /** The editor also reports a change when a field only loses the focus. */
  clearResult(always = false) {
    const answers = JSON.stringify(this.editor?.getValue());
    if (always || answers !== this.answersOfResult) {
      this.edits++;
      this.result = {};
      this.draw();
    }
  }

  async attempt(work) {
    if (this.busy) {
      return;
    }
    this.busy = true;
    const focused = document.activeElement;
    this.draw();
    try {
      await work();
    } catch (error) {
      this.result = { refusal: error.message };
    }
    this.answersOfResult = JSON.stringify(this.editor?.getValue());
    this.busy = false;
    this.draw();
    const mistake = this.fields.querySelector("[aria-invalid]:focus");
    (mistake ?? this.root.querySelector(".answer > :last-child"))?.scrollIntoView({ block: "nearest" });
    if (!focused.isConnected && document.activeElement === document.body) {
      this.root.querySelector(".answer").focus();
    }
  }

  send(action, answers) {
    const { namespace, name, stored } = this.opened;
    this.answersOfResult = JSON.stringify(this.editor.getValue());
    return submit(this.kind, { action, namespace, name, stored, answers });
  }

  showYaml() {
    return this.attempt(async () => {
      const { yaml } = this.result.yaml ? {} : await this.send("yaml", checkedAnswers(this.editor));
      this.result = { ...this.result, yaml, refusal: null, copied: false };
    });
  }

  copyYaml() {
    return this.attempt(async () => {
      await navigator.clipboard.writeText(this.result.yaml);
      this.result = { ...this.result, copied: true };
    });
  }

  /** The focus goes to the plan, so that the next Enter does not apply it. */
  showPlan(ask, stage) {
    return this.attempt(async () => {
      const edits = this.edits;
      const preview = await ask();
      // A field that was edited meanwhile makes it the plan of other answers.
      if (edits === this.edits) {
        this.result = { ...preview, ...stage };
        this.draw();
        this.root.querySelector(".answer").focus();
      }
    });
  }

  get canWrite() {
    return this.editor && !this.opened.readOnly && !this.result.applied && !this.result.awaited;
  }

  /** Enter in a field, or the main button. A pool is applied only by the button beside its plan. */
  proceed(event) {
    event.preventDefault();
    if (!this.canWrite) {
      return;
    }
    if (this.kind === "pool") {
      this.showPlan(() => this.send("preview", checkedAnswers(this.editor)), { planned: true });
    } else {
      this.apply();
    }
  }

  apply() {
    return this.attempt(async () => {
      const outcome = await this.send("apply", checkedAnswers(this.editor));
      if (outcome.awaited) {
        await this.awaitHelm(outcome);
      }
      this.finish(outcome);
    });
  }

  /** The Addon takes any values. Only Helm, which runs afterwards, says whether they are in force. */
  async awaitHelm({ awaited, stored }) {
    this.opened = { ...this.opened, stored, cautions: [] };
    this.result = { awaited };
    this.fields.inert = true;
    this.draw();
    try {
      while (this.isShown && (await submit(this.kind, { action: "follow", awaited })).awaited) {
        await new Promise((resume) => setTimeout(resume, POLL_MS));
      }
    } finally {
      this.fields.inert = false;
    }
  }

  finish({ warnings }) {
    if (warnings.length === 0) {
      this.close();
    } else {
      this.result = { applied: true, warnings };
      this.fields.inert = true;
    }
  }

  get isShown() {
    return this.root.checkVisibility();
  }

  close() {
    if (this.isShown) {
      closeDialog();
    }
  }

  deletionButtons() {
    const remove = () => this.attempt(async () => this.finish(await this.send("delete")));
    const keep = () => this.attempt(() => this.clearResult(true));
    return html`${button("Keep the pool", keep)}<span class="gap"></span>${button("Really delete", remove, "danger")}`;
  }

  mainButton() {
    return this.result.planned
      ? html`<button type="button" class="primary" aria-disabled=${this.busy} @click=${() => this.apply()}>Apply</button>`
      : html`<button type="submit" class="primary" aria-disabled=${this.busy}>${this.kind === "pool" ? "Show plan" : "Apply"}</button>`;
  }

  buttons() {
    const { applied, awaited, yaml } = this.result;
    const planDeletion = () => this.showPlan(() => this.send("preview_delete"), { deleting: true });
    return html`
      ${this.editor && !applied && !awaited ? html`<button type="button" aria-expanded=${Boolean(yaml)} @click=${() => this.showYaml()}>YAML</button>` : nothing}
      ${this.canWrite && this.kind === "pool" && this.opened.name ? button("Delete", planDeletion, "danger") : nothing}
      <span class="gap"></span>
      ${button(this.canWrite ? "Cancel" : "Close", () => this.close())}
      ${this.canWrite ? this.mainButton() : nothing}`;
  }

  answer() {
    const { refusal, plan, warnings = [], yaml, copied, applied, awaited, deleting } = this.result;
    const yamlView = html`
      <section aria-label="YAML">
        <h3>YAML ${button(copied ? "Copied" : "Copy", () => this.copyYaml())}</h3>
        <pre>${yaml}</pre>
      </section>`;
    return html`
      ${refusal ? message("bad", refusal) : nothing} ${applied ? message("good", "Saved, with a warning.") : nothing}
      ${awaited ? message("accent", "Saved, and not in force yet. Waiting for Helm. You may close this form.") : nothing}
      ${deleting ? message("warn", "Deleting the pool removes the vGPUs that it made, each once it is idle.") : nothing}
      ${warnings.map((text) => message("warn", text))} ${plan ? planView(plan) : nothing} ${yaml ? yamlView : nothing}`;
  }

  draw() {
    const { schema, namespace, name, notes = [], cautions = [], readOnly } = this.opened ?? {};
    const { refusal, deleting } = this.result;
    this.fields.hidden = Boolean(deleting);
    render(
      html`
      <form novalidate aria-busy=${this.busy} @submit=${(event) => this.proceed(event)}>
        <header>
          <h2 id="form-title">${deleting ? "Delete pool" : (schema?.title ?? (refusal ? "The form cannot be opened" : "Opening"))}
            <span class="muted">${namespace ? `${namespace}/${name}` : name}</span></h2>
          <p class="muted">${deleting ? nothing : schema?.description}</p>
        </header>
        <div class="body">
          ${readOnly ? message("warn", readOnly) : nothing} ${cautions.map((text) => message("warn", text))}
          ${deleting ? nothing : notes.map((note) => message("plain", note))}
          ${this.fields}
          <div class="answer" role="group" aria-label="Result" tabindex="-1">${this.answer()}</div>
        </div>
        <footer>${deleting ? this.deletionButtons() : this.buttons()}</footer>
      </form>`,
      this.root,
    );
  }
}

/**
 * The target has the object's namespace and name, or for a new vGPU its gpu. The preset has the answers that the
 * button's own words have given, as Enable does.
 */
export const openForm = (kind, target, preset = {}) => new OpenForm(kind).open(target, preset);
