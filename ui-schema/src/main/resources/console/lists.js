// The pages of pools and of VMs.
import { openForm } from "/form.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { badge, empty, matches, nextStep, paged, search, stateBadge } from "/parts.js";

const listed = (items) => (items.length > 0 ? items.join(", ") : html`<span class="muted">none</span>`);

export function table(noun, columns, items, textsOf, row, view, update, action = nothing) {
  const found = items.filter((item) => matches(view.filter, textsOf(item)));
  const { shown, pager } = paged(found, noun, view, update);
  const rows = html`
    <div class="box scrolls">
      <table class="rows">
        <thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}<th scope="col"><span class="unseen">Actions</span></th></tr></thead>
        <tbody>${shown.map(row)}</tbody>
      </table>
    </div>`;
  return html`
    <div class="toolbar">${search(`Filter ${noun}s`, view, update)} ${action}</div>
    ${found.length === 0 ? empty("Nothing matches", `No ${noun} has all of those words.`) : rows} ${pager}`;
}

const reclaimedOf = (pool) => [...pool.spares, ...pool.sparesOnDemand.map((type) => `${type} on demand`)];

/** The pool's own message repeats one GPU's finding, and only points to the others. */
function poolState({ reason, message, problems, warnings }) {
  const all = problems.map((each) => html`<small>${each.gpu}: ${each.message}</small>`);
  return html`
    ${stateBadge(reason)}
    ${reason === "Ready" ? nothing : html`<small>${message?.replace(" Others are listed in status.problems.", "")}</small>`}
    ${problems.length > 1 || (reason === "Ready" && problems.length > 0) ? html`<details><summary>By GPU</summary>${all}</details>` : nothing}
    ${warnings.map((text) => html`<small class="warning">${text}</small>`)}`;
}

const poolRow = (pool) => html`
  <tr>
    <th scope="row">${pool.name}</th>
    <td data-title="GPUs">${pool.readyGpuCount} of ${pool.gpuCount} ready</td>
    <td data-title="On each GPU">${listed(pool.fixed)}</td>
    <td data-title="On demand">${listed(pool.onDemand)}</td>
    <td data-title="Reclaimed">${listed(reclaimedOf(pool))}</td>
    <td class="state">${poolState(pool)}</td>
    <td><button type="button" aria-label="Edit: ${pool.name}" @click=${() => openForm("pool", { name: pool.name })}>Edit</button></td>
  </tr>`;

export function poolsPage({ overview: { pools } }, view, update) {
  const create = html`<button type="button" class="primary" @click=${() => openForm("pool", {})}>New pool</button>`;
  if (pools.length === 0) {
    return empty(
      "There is no pool yet",
      "A pool says once which GPUs get which vGPUs, or lets VMs ask for them. You see its plan before anything changes.",
      create,
    );
  }
  const textsOf = (pool) => [pool.name, pool.reason, ...pool.fixed, ...pool.onDemand, ...reclaimedOf(pool)];
  return table(
    "pool",
    ["Name", "GPUs", "On each GPU", "On demand", "Reclaimed", "State"],
    pools,
    textsOf,
    poolRow,
    view,
    update,
    create,
  );
}

/** KubeVirt's word is Starting or Running also for a VM that waits, or that has lost its vGPU. */
function vmState({ status, devices, explanation: { state, reason, problem, message, nextStep: next } }) {
  if (state === "AsksForNone" && devices.length > 0 && !reason) {
    return html`${status} <small>${message}</small>`;
  }
  if (!reason && !["Waiting", "Starting", "NeedsRestart"].includes(state)) {
    return status ?? state;
  }
  return html`${badge(reason ?? state, problem ? "bad" : "accent")} <small>${message}</small> ${nextStep(next)}`;
}

export function vmsPage({ vms }, view, update) {
  if (vms.length === 0) {
    return empty("There is no VM yet", "Create one in Harvester or with kubectl, and give it a vGPU here.");
  }
  const row = ({ namespace, name, status, devices, explanation }) => html`
    <tr>
      <th scope="row">${name}</th>
      <td data-title="Namespace">${namespace}</td>
      <td class="state">${vmState({ status, devices, explanation })}</td>
      <td data-title="Asks for">${listed(devices)}</td>
      <td data-title="Holds">${listed([...explanation.held, ...explanation.heldDevices])}</td>
      <td><button type="button" aria-label="Edit vGPUs: ${namespace}/${name}" @click=${() => openForm("vm", { namespace, name })}>Edit vGPUs</button></td>
    </tr>`;
  const textsOf = (vm) => [
    `${vm.namespace}/${vm.name}`,
    vm.status,
    vm.explanation.reason,
    ...vm.devices,
    ...vm.explanation.held,
    ...vm.explanation.heldDevices,
  ];
  return table("VM", ["Name", "Namespace", "State", "Asks for", "Holds"], vms, textsOf, row, view, update);
}
