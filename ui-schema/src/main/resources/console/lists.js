// The pages of pools and of VMs.
import { openForm } from "/form.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { empty, matches, paged, search, stateBadge } from "/parts.js";

const listed = (items) => (items.length > 0 ? items.join(", ") : html`<span class="muted">none</span>`);

function table(noun, columns, items, textsOf, row, view, update, action = nothing) {
  const found = items.filter((item) => matches(view.filter, textsOf(item)));
  const { shown, pager } = paged(found, noun, view, update);
  const rows = html`
    <div class="box scrolls">
      <table>
        <thead><tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}<th scope="col"><span class="unseen">Actions</span></th></tr></thead>
        <tbody>${shown.map(row)}</tbody>
      </table>
    </div>`;
  return html`
    <div class="toolbar">${search(`Filter ${noun}s`, view, update)} ${action}</div>
    ${found.length === 0 ? empty("Nothing matches", `No ${noun} has all of those words.`) : rows} ${pager}`;
}

const poolRow = (pool) => html`
  <tr>
    <th scope="row">${pool.name}</th>
    <td>${pool.readyGpuCount} of ${pool.gpuCount} ready</td>
    <td>${listed(pool.fixed)}</td>
    <td>${listed(pool.onDemand)}</td>
    <td>${stateBadge(pool.reason)} ${pool.reason === "Ready" ? nothing : html`<small>${pool.message}</small>`}</td>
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
  const textsOf = (pool) => [pool.name, pool.reason, ...pool.fixed, ...pool.onDemand];
  return table(
    "pool",
    ["Name", "GPUs", "On each GPU", "On demand", "State"],
    pools,
    textsOf,
    poolRow,
    view,
    update,
    create,
  );
}

export function vmsPage({ vms, overview: { waiting } }, view, update) {
  if (vms.length === 0) {
    return empty("There is no VM yet", "Create one in Harvester or with kubectl, and give it a vGPU here.");
  }
  const row = ({ namespace, name, status, devices }) => html`
    <tr>
      <th scope="row">${name}</th>
      <td>${namespace}</td>
      <td>${status} <small>${waiting.find((vm) => vm.namespace === namespace && vm.name === name)?.message}</small></td>
      <td>${listed(devices)}</td>
      <td><button type="button" aria-label="Edit vGPUs: ${namespace}/${name}" @click=${() => openForm("vm", { namespace, name })}>Edit vGPUs</button></td>
    </tr>`;
  const textsOf = (vm) => [`${vm.namespace}/${vm.name}`, vm.status, ...vm.devices];
  return table("VM", ["Name", "Namespace", "State", "Devices"], vms, textsOf, row, view, update);
}
