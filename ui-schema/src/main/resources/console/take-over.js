// Taking nodes over from pcidevices-controller: the offer, the plan, and the progress.
import { post } from "/api.js";
import { Confirmation } from "/confirm.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { button, counted, message } from "/parts.js";

const POLL_MS = 1000;
const NAMED = 3;

const section = (title, lines) =>
  lines.length === 0
    ? nothing
    : html`<section aria-label=${title}><h3>${title}</h3><ul class="steps">${lines.map((line) => html`<li>${line}</li>`)}</ul></section>`;

class TakeOver extends Confirmation {
  title = "Take over";
  subject = "from pcidevices-controller";
  description = "The add-on then manages the GPUs and devices. Running VMs keep theirs, and none restarts.";
  /** None for all. */
  nodes = [];
  started = false;

  constructor(companions) {
    super();
    this.companions = companions;
  }

  get verb() {
    const { outline, instructions } = this.result;
    return outline?.refusals.length === 0 && !instructions && !this.started ? "Take over" : null;
  }

  preview() {
    return this.ask(() => post("take-over", { nodes: this.nodes }));
  }

  /** If the plan is another by now, that is shown and nothing is written. */
  async proceed() {
    const agreed = this.result.outline.changes;
    await this.ask(() => post("take-over", { nodes: this.nodes, agreed }));
    this.started = Boolean(this.result.awaited);
    this.draw();
    // A failure is shown and outlasted, since the API server may be away for a moment.
    while (this.started && this.isShown && this.result.awaited?.length !== 0) {
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      await this.ask(() => post("take-over", { nodes: this.nodes, follows: true }));
    }
  }

  fields() {
    const choose = ({ target }) => {
      this.nodes = target.value ? [target.value] : [];
      this.result = {};
      this.preview();
    };
    return html`
      <div class="row">
        <label for="nodes">Nodes</label>
        <select id="nodes" ?disabled=${this.started} @change=${choose}>
          <option value="">All, also those that join later</option>
          ${this.companions.map((node) => html`<option value=${node}>${node}</option>`)}
        </select>
      </div>`;
  }

  answer() {
    const { outline, instructions, awaited, faults } = this.result;
    if (awaited?.length > 0) {
      return html`${message("accent", "The take-over is under way, and goes on if you close this.")} ${section("Waiting", awaited)}`;
    }
    if (awaited) {
      return html`${message("good", "The take-over is done.")} ${section("These need your attention", faults)}`;
    }
    if (!outline) {
      return message("plain", "Checking the cluster.");
    }
    return html`
      ${outline.refusals.map((text) => message("bad", text))}
      ${section("Changes", outline.changes)} ${section("Notes", outline.notes)}
      ${instructions ? html`<section aria-label="Your step"><h3>Your step</h3><pre>${instructions}</pre></section>` : nothing}`;
  }
}

export function takeOverOffer(companions) {
  if (companions.length === 0) {
    return nothing;
  }
  const where = companions.length > NAMED ? counted(companions.length, "node") : companions.join(", ");
  return html`
    <section class="message accent offer" aria-label="Next step">
      <p><b>The next step is to take over.</b> Harvester's pcidevices-controller still manages the GPUs and devices of
        ${where}, and the add-on only reports there. No running VM stops.</p>
      ${button("Plan the take-over", () => new TakeOver(companions).open(), "primary")}
    </section>`;
}
