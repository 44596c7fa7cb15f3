// One GPU: its framebuffer as a bar, cut into its vGPUs.
import { openForm } from "/form.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { badge, size, stateBadge } from "/parts.js";

const STATES = ["held", "free", "reclaimed", "unhealthy", "uncut"];

export const legend = html`
  <ul class="legend" aria-label="Legend">
    ${STATES.map((state) => html`<li><span class="swatch ${state}"></span>${state}</li>`)}
  </ul>`;

function share(vgpu) {
  const words = `${vgpu.type}, ${vgpu.state}${vgpu.holder ? `, used by ${vgpu.holder}` : ""}`;
  const user = vgpu.holder?.replace(/^VM (default\/)?/, "");
  return html`
    <button type="button" class="share ${vgpu.state}" .style=${`flex-grow: ${vgpu.sizeMib ?? 1024}`}
      title="${words} (${vgpu.name})" aria-label=${words} ?disabled=${!vgpu.name}
      @click=${() => openForm("vgpu", { name: vgpu.name })}>
      <b>${vgpu.type.slice(vgpu.type.lastIndexOf("-") + 1)}</b><span>${user ?? vgpu.state}</span>
    </button>`;
}

function bar(gpu) {
  if (!gpu.enabled && gpu.vgpus.length === 0) {
    return html`<p class="bar off">${gpu.name ? "Not shared. Enable it to cut it into vGPUs." : gpu.message}</p>`;
  }
  const uncut = gpu.uncutMib >= 512 || gpu.vgpus.length === 0;
  return html`
    <div class="bar" role="group" aria-label="Framebuffer of ${gpu.name}">
      ${gpu.vgpus.map(share)}
      ${
        uncut
          ? html`<div class="share uncut" .style=${`flex-grow: ${gpu.uncutMib || 1024}`}>
        <b>${gpu.uncutMib ? size(gpu.uncutMib) : ""}</b><span>uncut</span></div>`
          : nothing
      }
    </div>`;
}

function actions(gpu) {
  const button = (label, form, target, tone = "") => html`
    <button type="button" class=${tone} aria-label="${label}: ${gpu.name}" @click=${() => openForm(form, target)}>${label}</button>`;
  return html`
    ${gpu.hasRoom ? button("Add vGPU", "vgpu", { gpu: gpu.name }) : nothing}
    ${gpu.enabled && gpu.migCapable ? button("MIG layout", "mig", { name: gpu.name }) : nothing}
    ${button(gpu.enabled ? "Edit" : "Enable", "gpu", { name: gpu.name }, gpu.enabled ? "" : "primary")}`;
}

const pending = (slot) => html`
  <button type="button" class="badge warn" @click=${() => openForm("vgpu", { name: slot.name })}>${slot.name}: ${slot.reason}</button>`;

export function card(gpu) {
  const facts = [gpu.name ?? gpu.address, gpu.framebufferMib && size(gpu.framebufferMib), gpu.mode].filter(Boolean);
  return html`
    <article class="gpu" aria-label="GPU ${gpu.name ?? gpu.address}">
      <header>
        <h3>${gpu.product ?? "NVIDIA GPU"}</h3>
        <span class="muted">${facts.join(" · ")}</span>
        ${stateBadge(gpu.reason)} ${gpu.pool ? badge(`pool ${gpu.pool}`, "accent") : nothing}
        <span class="actions">${gpu.name ? actions(gpu) : nothing}</span>
      </header>
      ${bar(gpu)}
      ${gpu.pending.length > 0 ? html`<p class="pending">${gpu.pending.map(pending)}</p>` : nothing}
    </article>`;
}
