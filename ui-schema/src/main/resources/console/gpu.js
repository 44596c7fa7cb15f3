// One GPU: its framebuffer as a bar, divided into its vGPUs.
import { openForm } from "/form.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { badge, size, stateBadge, toneOf } from "/parts.js";

const STATES = ["held", "free", "reclaimed", "unhealthy", "undivided"];

export const legend = html`
  <ul class="legend" aria-label="Legend">
    ${STATES.map((state) => html`<li><span class="swatch ${state}"></span>${state}</li>`)}
  </ul>`;

const shortType = (vgpu) => vgpu.type.slice(vgpu.type.lastIndexOf("-") + 1);
const holderOf = (vgpu) => vgpu.holder?.replace(/^VM (default\/)?/, "");

/** On a narrow page a bar has several lines, and a part must not swell to fill the last. */
const grow = (mib, wholeMib) =>
  `flex-grow: ${mib || 1024}; max-width: ${mib && wholeMib ? `max(2.6rem, ${(100 * mib) / wholeMib}%)` : "none"}`;

function share(vgpu, wholeMib) {
  const words = `${vgpu.type}, ${vgpu.state}${vgpu.holder ? `, used by ${vgpu.holder}` : ""}`;
  return html`
    <button type="button" class="share ${vgpu.state}" .style=${grow(vgpu.sizeMib, wholeMib)}
      title="${words} (${vgpu.name})" aria-label=${words} ?disabled=${!vgpu.name}
      @click=${() => openForm("vgpu", { name: vgpu.name })}>
      <b>${shortType(vgpu)}</b><span>${holderOf(vgpu) ?? vgpu.state}</span>
    </button>`;
}

const remainder = (mib, word) =>
  html`<div class="share undivided" .style=${grow(mib)}><b>${mib ? size(mib) : ""}</b><span>${word}</span></div>`;

/** A GPU instance of a GPU under MIG, with its vGPUs in it. */
function instance({ id, profile, sizeMib }, all) {
  const vgpus = all.filter((vgpu) => vgpu.instance === id);
  const left = vgpus.reduce((mib, vgpu) => mib - vgpu.sizeMib, sizeMib);
  return html`
    <div class="instance" role="group" aria-label="GPU instance ${profile}" .style=${grow(sizeMib)}>
      <small>${profile}</small>
      <div class="bar">${vgpus.map((vgpu) => share(vgpu, sizeMib))} ${left >= 1024 || vgpus.length === 0 ? remainder(left, "empty") : nothing}</div>
    </div>`;
}

const isPassedThrough = (gpu) => gpu.reason === "PassedThrough" && !gpu.enabled;

function bar(gpu) {
  if (isPassedThrough(gpu)) {
    return html`<p class="bar off">Passed through whole. Release it to divide it into vGPUs.</p>`;
  }
  if (!gpu.enabled && gpu.vgpus.length === 0) {
    return html`<p class="bar off">${gpu.name ? "Not shared. Enable it to divide it into vGPUs." : gpu.message}</p>`;
  }
  const isWhole = gpu.vgpus.length + gpu.instances.length === 0;
  return html`
    <div class="bar" role="group" aria-label="Framebuffer of ${gpu.name}">
      ${gpu.instances.map((each) => instance(each, gpu.vgpus))}
      ${gpu.vgpus.filter((vgpu) => vgpu.instance === null).map((vgpu) => share(vgpu, gpu.framebufferMib))}
      ${gpu.uncutMib >= 512 || isWhole ? remainder(gpu.uncutMib, "undivided") : nothing}
    </div>`;
}

/** A small vGPU has no room for a name. */
function holders(gpu) {
  const held = gpu.vgpus.filter((vgpu) => vgpu.holder);
  const item = (vgpu) => html`<li>${holderOf(vgpu)} <span class="muted">${shortType(vgpu)}</span></li>`;
  return held.length > 0 ? html`<ul class="holders" aria-label="Used by">${held.map(item)}</ul>` : nothing;
}

function actions(gpu) {
  const button = (label, onClick, tone = "") =>
    html`<button type="button" class=${tone} aria-label="${label}: ${gpu.name}" @click=${onClick}>${label}</button>`;
  const { name } = gpu;
  const on = { enabled: true };
  return html`
    ${gpu.hasRoom ? button("Add vGPU", () => openForm("vgpu", { gpu: name }, on)) : nothing}
    ${gpu.enabled && gpu.migCapable ? button("MIG layout", () => openForm("mig", { name })) : nothing}
    ${button(gpu.enabled ? "Edit" : "Enable", () => openForm("gpu", { name }, gpu.enabled ? {} : on), gpu.enabled ? "" : "primary")}`;
}

const pending = (slot) => html`
  <button type="button" class="badge ${toneOf(slot.reason)}" @click=${() => openForm("vgpu", { name: slot.name })}>${slot.name}: ${slot.reason}</button>`;

export function gpuPanel(gpu, isStale) {
  const facts = [gpu.name ?? gpu.address, gpu.framebufferMib && size(gpu.framebufferMib), gpu.mode].filter(Boolean);
  return html`
    <article class="gpu" aria-label="GPU ${gpu.name ?? gpu.address}">
      <header>
        <h3>${gpu.product ?? "NVIDIA GPU"}</h3>
        <span class="muted">${facts.join(" · ")}</span>
        ${stateBadge(gpu.reason)} ${gpu.pool ? badge(`pool ${gpu.pool}`, "accent") : nothing}
        <span class="actions">${gpu.name && !isPassedThrough(gpu) ? actions(gpu) : nothing}</span>
      </header>
      <div class=${isStale ? "stale" : ""}>${bar(gpu)} ${holders(gpu)}</div>
      ${gpu.pending.length > 0 ? html`<p class="pending">${gpu.pending.map(pending)}</p>` : nothing}
    </article>`;
}
