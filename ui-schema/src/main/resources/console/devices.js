// The page of PCI functions, USB devices and NICs.
import { openDeviceAction } from "/device-action.js";
import { table } from "/lists.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { badge, counted, empty, message, nextStep } from "/parts.js";
import { takeOverOffer } from "/take-over.js";

const KINDS = { PCIDevice: "PCI", USBDevice: "USB", SRIOVNetworkDevice: "SR-IOV NIC" };
const STATE_TONES = { claimed: "good", held: "accent", pending: "warn", releasing: "warn", missing: "bad" };
const SEVERITY_TONES = { fault: "bad", waiting: "warn", note: "accent" };

function stateOf({ state, holder, protected: use, vfs, finding, stale }) {
  const detail = holder ? `Held by ${holder}` : state === "protected" && !finding && use;
  return html`
    ${badge(vfs.length > 0 ? counted(vfs.length, "VF") : state, STATE_TONES[state])}
    ${finding ? badge(finding.reason, SEVERITY_TONES[finding.severity]) : nothing}
    ${stale ? badge("As last reported", "bad") : nothing}
    ${detail ? html`<small>${detail}</small>` : nothing}
    ${finding ? html`<small>${finding.message}</small> ${nextStep(finding.nextStep)}` : nothing}`;
}

/** Claiming again lifts a suspension, and takes in the rest of an IOMMU group. */
const CLAIM_AGAIN = { Suspended: "Resume", GroupNotViable: "Claim group" };

function actions(device) {
  const button = (label, action) =>
    html`<button type="button" aria-label="${label}: ${device.name}" @click=${() => openDeviceAction(action, device)}>${label}</button>`;
  if (device.kind === "SRIOVNetworkDevice") {
    return device.numVFs === null ? nothing : button("Set VFs", "vfs");
  }
  if (!device.claimed) {
    return ["free", "shared"].includes(device.state) ? button("Claim", "claim") : nothing;
  }
  const again = CLAIM_AGAIN[device.finding?.reason];
  return device.state === "releasing"
    ? nothing
    : html`${again ? button(again, "claim") : nothing} ${button("Release", "release")}`;
}

const factsOf = (device) => [KINDS[device.kind], device.address, device.id, device.driver].filter(Boolean);

/** A PCI function's description is its class, and then its vendor and product. */
function titleOf({ kind, name, description }) {
  const [, pciClass, product] = (kind !== "USBDevice" && description?.match(/^([^:]+): (.+)/)) || [];
  return product
    ? html`<b>${kind === "PCIDevice" ? pciClass : "Virtual functions of"}</b> ${product}`
    : html`<b>${description ?? name}</b>`;
}

const row = (device) => html`
  <tr>
    <th scope="row" class="device">${titleOf(device)}
      <small>${factsOf(device).join(" · ")}</small></th>
    <td data-title="Name" class="name">${device.name}</td>
    <td class="state">${stateOf(device)}</td>
    <td data-title="In a VM" class="resource">${device.deviceName ?? html`<span class="muted">none</span>`}
      ${device.pooled ? html`<small>Shared with others of its model</small>` : nothing}</td>
    <td><span class="actions">${actions(device)}</span></td>
  </tr>`;

const textsOf = (device) => [
  ...factsOf(device),
  device.name,
  device.description,
  device.state,
  device.holder,
  device.deviceName,
  device.finding?.reason,
];

export function devicesPage({ devices: { listed, leftOut, incomplete }, companions }, view, update) {
  const none = incomplete
    ? nothing
    : empty("No device has been found", "The add-on lists them while passthrough is on, under Settings.");
  const more = html`<span class="muted">Chipset functions and USB hubs left out: ${leftOut}</span>`;
  const columns = ["Device", "Name", "State", "In a VM (deviceName)"];
  return html`
    ${takeOverOffer(companions)} ${incomplete ? message("warn", `${incomplete}, so this list is incomplete`) : nothing}
    ${listed.length === 0 ? none : table("device", columns, listed, textsOf, row, view, update, leftOut > 0 ? more : nothing)}`;
}
