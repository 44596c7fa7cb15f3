// Claiming or releasing one device, or setting a NIC's count.
import { post } from "/api.js";
import { Confirmation } from "/confirm.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { message } from "/parts.js";

const ACTIONS = {
  claim: { verb: "Claim", description: "The host gives the device up, and VMs can ask for it." },
  release: { verb: "Release", description: "The device goes back to the host. No running VM loses it." },
  vfs: { verb: "Set VFs", description: "Each virtual function is then a device of its own, which you can claim." },
};

class DeviceAction extends Confirmation {
  constructor(action, device) {
    super();
    this.device = device;
    this.title = ACTIONS[action].verb;
    this.subject = device.name;
    this.description = ACTIONS[action].description;
    this.request = { action, name: device.name, user: device.user ?? "admin", whenIdle: false, count: device.numVFs };
  }

  get verb() {
    return this.result.applied ? null : this.title;
  }

  preview() {
    return this.ask(() => post("devices", this.request));
  }

  /** If the plan has more to say by now, that is shown and nothing is written. */
  async proceed() {
    const agreed = this.result.notes ?? [];
    await this.ask(() => post("devices", { ...this.request, agreed }));
    if (this.result.applied && this.result.warnings.length === 0) {
      this.close();
    }
  }

  change(answer) {
    Object.assign(this.request, answer);
    this.result = {};
    this.draw();
  }

  fields() {
    const { action } = this.request;
    const { claimed, holder, ours, user, numVFs } = this.device;
    const off = Boolean(this.result.applied);
    if (action === "vfs") {
      const onInput = ({ target }) =>
        this.change({ count: /^\d{1,9}$/.test(target.value) ? Number(target.value) : null });
      return html`
        <div class="row">
          <label for="count">Virtual functions</label>
          <input id="count" type="number" min="0" value=${numVFs} ?disabled=${off} @input=${onInput}>
          <p>0 removes them.</p>
        </div>`;
    }
    if (action === "claim" && !claimed) {
      return html`
        <div class="row">
          <label for="user">User</label>
          <input id="user" value=${user ?? "admin"} ?disabled=${off}
            @input=${({ target }) => Object.assign(this.request, { user: target.value })}>
          <p>Harvester's VM form offers the device to this user.</p>
        </div>`;
    }
    const onChange = ({ target }) => {
      this.change({ whenIdle: target.checked });
      this.preview();
    };
    return action === "release" && ours && (holder || this.request.whenIdle || this.result.refusal)
      ? html`<div class="row"><label><input type="checkbox" ?disabled=${off} @change=${onChange}> If a VM uses it, wait until it is idle</label></div>`
      : nothing;
  }

  answer() {
    const { notes = [], applied, warnings = [] } = this.result;
    return html`
      ${applied ? message("good", "Saved, with a warning.") : notes.map((note) => message("warn", note))}
      ${warnings.map((text) => message("warn", text))}`;
  }
}

/** The action is claim, release or vfs. */
export const openDeviceAction = (action, device) => new DeviceAction(action, device).open();
