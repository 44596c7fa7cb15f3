// A dialog that shows what an action will do before it does it.
import { closeDialog, showDialog } from "/dialog.js";
import { html, nothing, render } from "/lit-html/lit-html.js";
import { button, message } from "/parts.js";

/** A subclass has a title, a subject, a description, fields(), answer(), a verb while it can go on, and proceed(). */
export class Confirmation {
  root = document.createElement("div");
  busy = false;
  /** What the cluster has last replied. */
  result = {};
  requests = 0;

  async open() {
    this.draw();
    showDialog(this.root);
    await this.preview();
  }

  /** A reply that a later request has overtaken is dropped. */
  async ask(send) {
    const request = ++this.requests;
    this.busy = true;
    this.draw();
    const result = await send().catch((error) => ({ refusal: error.message }));
    if (request === this.requests) {
      this.result = result;
      this.busy = false;
      this.draw();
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

  submit(event) {
    event.preventDefault();
    if (this.verb && !this.busy) {
      this.proceed();
    }
  }

  draw() {
    const { refusal } = this.result;
    render(
      html`
      <form novalidate aria-busy=${this.busy} @submit=${(event) => this.submit(event)}>
        <header>
          <h2 id="form-title">${this.title} <span class="muted">${this.subject}</span></h2>
          <p class="muted">${this.description}</p>
        </header>
        <div class="body">
          <div class="fields">${this.fields()}</div>
          <div class="answer" role="group" aria-label="Result">${refusal ? message("bad", refusal) : this.answer()}</div>
        </div>
        <footer>
          <span class="gap"></span>
          ${button(this.verb ? "Cancel" : "Close", () => this.close())}
          ${this.verb ? html`<button type="submit" class="primary" aria-disabled=${this.busy}>${this.verb}</button>` : nothing}
        </footer>
      </form>`,
      this.root,
    );
  }
}
