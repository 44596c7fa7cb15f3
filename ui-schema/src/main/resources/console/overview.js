// Every GPU, and beside them what is wrong, who waits, and what is left.
import { gpuPanel, legend } from "/gpu.js";
import { html, nothing } from "/lit-html/lit-html.js";
import { badge, counted, empty, matches, nextStep, paged, search, size } from "/parts.js";
import { takeOverOffer } from "/take-over.js";

const LISTED = 5;
const SEVERITY_TONES = { fault: "bad", waiting: "warn", note: "accent" };

const sum = (items, field) => items.reduce((total, item) => total + item[field], 0);

const textsOf = (node) => [
  node.name,
  node.down ? "not ready" : "",
  node.stale?.reason,
  ...node.gpus.flatMap((gpu) => [
    gpu.name,
    gpu.product,
    gpu.mode,
    gpu.pool,
    gpu.reason,
    ...gpu.vgpus.flatMap((vgpu) => [vgpu.type, vgpu.state, vgpu.holder]),
  ]),
];

function totals({ nodes, types, waiting, problems }) {
  const gpus = nodes.flatMap((node) => node.gpus);
  const vms = new Set(waiting.map((vm) => `${vm.namespace}/${vm.name}`)).size;
  const tile = (label, figure, detail, alarm) => html`
    <div class="tile ${alarm ? "alarm" : ""}"><dt>${label}</dt><dd><b>${figure}</b> ${detail}</dd></div>`;
  return html`
    <dl class="tiles">
      ${tile("GPUs shared", gpus.filter((gpu) => gpu.enabled).length, `of ${gpus.length} on ${counted(nodes.length, "node")}`)}
      ${tile("vGPUs in use", sum(types, "used"), `of ${sum(types, "total")}, ${sum(types, "free")} free`)}
      ${tile("Waiting VMs", vms, "", vms > 0)}
      ${tile("Findings", problems.length, "", problems.length > 0)}
    </dl>`;
}

const nodeBox = (node) => html`
  <section class="box node" aria-label="Node ${node.name}">
    <h2>${node.name}
      ${node.stale ? badge("As last reported", "bad") : nothing}
      ${node.role === "Companion" ? badge("Managed by pcidevices-controller") : nothing}</h2>
    ${node.stale ? html`<div class="message warn"><p>${node.stale.subject}: ${node.stale.message}</p>${nextStep(node.stale.nextStep)}</div>` : nothing}
    ${node.gpus.map((gpu) => gpuPanel(gpu, Boolean(node.stale)))}
  </section>`;

function nodeList(nodes, view, update) {
  if (nodes.length === 0) {
    return empty(
      "No GPU has been found",
      "Each node's agent reports its NVIDIA GPUs here. If there are some, run kubectl vgpu doctor.",
    );
  }
  const found = nodes.filter((node) => matches(view.filter, textsOf(node)));
  const { shown, pager } = paged(found, "node", view, update);
  return html`
    <div class="toolbar">${search("Filter by node, model, type or VM", view, update)} ${legend}</div>
    ${found.length === 0 ? empty("Nothing matches", "No node has all of those words.") : shown.map(nodeBox)} ${pager}`;
}

function list(title, items, item, none) {
  const rest = items.slice(LISTED);
  return html`
    <section class="box" aria-label=${title}>
      <h2>${title}</h2>
      ${items.length === 0 ? html`<p class="muted">${none}</p>` : html`<ul class="notes">${items.slice(0, LISTED).map(item)}</ul>`}
      ${rest.length > 0 ? html`<details><summary>${rest.length} more</summary><ul class="notes">${rest.map(item)}</ul></details>` : nothing}
    </section>`;
}

const finding = (each) => html`
  <li>
    <p>${badge(each.reason, SEVERITY_TONES[each.severity])} <b>${each.subject}</b></p>
    <p class="muted">${each.message}</p>
    ${nextStep(each.nextStep)}
  </li>`;

const waitingVm = (vm) => html`
  <li>
    <p><b>${vm.namespace}/${vm.name}</b> wants ${vm.count} × ${vm.type}</p>
    <p class="muted">${vm.message}</p>
    ${nextStep(vm.nextStep)}
  </li>`;

const unchecked = (text) => html`<li class="muted">${text}</li>`;

function capacity(types) {
  const row = (type) => html`
    <tr>
      <th scope="row" title=${type.resourceName}>${type.type}
        <small>${[type.sizeMib && size(type.sizeMib), type.onDemand > 0 && `${type.onDemand} more on demand`].filter(Boolean).join(" · ")}</small></th>
      <td>${type.used}</td><td>${type.free}</td><td>${type.creatable}</td>
    </tr>`;
  return html`
    <section class="box" aria-label="Capacity">
      <h2>Capacity</h2>
      ${
        types.length === 0
          ? html`<p class="muted">There is no vGPU yet. Add one to a GPU, or make a pool.</p>`
          : html`
        <table class="figures">
          <thead><tr><th scope="col">Type</th><th scope="col">Used</th><th scope="col">Free</th><th scope="col">Room</th></tr></thead>
          <tbody>${types.map(row)}</tbody>
        </table>`
      }
    </section>`;
}

/** Once a node is the add-on's, those that are left to pcidevices may well be meant so. */
const isFresh = (overview) => overview.nodes.every((node) => node.role === "Companion");

/** The offer to take over stands for the note that says so. */
function notes(overview) {
  const shown = overview.notes.filter((note) => note.reason !== "OnlyReporting" || !isFresh(overview));
  return shown.length > 0 ? list("Notes", shown, finding) : nothing;
}

export const overviewPage = ({ overview, companions }, view, update) => html`
  ${isFresh(overview) ? takeOverOffer(companions) : nothing}
  ${totals(overview)}
  <div class="columns">
    <div>${nodeList(overview.nodes, view, update)}</div>
    <div>
      ${list("Findings", overview.problems, finding, overview.unchecked.length > 0 ? "None in what could be checked." : "Everything is as it was asked for.")}
      ${notes(overview)}
      ${list("Waiting VMs", overview.waiting, waitingVm, "No VM waits for a vGPU.")}
      ${capacity(overview.types)}
      ${overview.unchecked.length > 0 ? list("Not checked", overview.unchecked, unchecked) : nothing}
    </div>
  </div>`;
