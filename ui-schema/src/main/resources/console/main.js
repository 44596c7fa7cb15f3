// The page's frame, and the loop that keeps it current.
import { stateAfter } from "/api.js";
import { devicesPage } from "/devices.js";
import { openForm } from "/form.js";
import { poolsPage, vmsPage } from "/lists.js";
import { html, nothing, render } from "/lit-html/lit-html.js";
import { overviewPage } from "/overview.js";
import { badge, counted, empty, sentence } from "/parts.js";

const RETRY_MS = 2000;
const THEMES = ["auto", "light", "dark"];
const PAGES = {
  "#gpus": { title: "GPUs", draw: overviewPage, hidden: "hidden", view: { filter: "", page: 0 } },
  "#pools": { title: "Pools", draw: poolsPage, hidden: "hidden", view: { filter: "", page: 0 } },
  "#devices": { title: "Devices", draw: devicesPage, hidden: "hidden", view: { filter: "", page: 0 } },
  "#vms": { title: "Virtual machines", draw: vmsPage, hidden: "vmsHidden", view: { filter: "", page: 0 } },
};

let state = null;
let failure = null;
let theme = localStorage.getItem("theme") ?? "auto";

function switchTheme() {
  theme = THEMES[(THEMES.indexOf(theme) + 1) % THEMES.length];
  localStorage.setItem("theme", theme);
  draw();
}

function content(page) {
  if (!state || state.loading) {
    return failure ? nothing : empty("Reading the cluster", "This takes a moment.");
  }
  if (state[page.hidden]) {
    return empty(`${page.title} cannot be shown`, sentence(state[page.hidden]));
  }
  if (state.lost && state.overview.nodes.length === 0) {
    return nothing;
  }
  return page.draw(state, page.view, (change) => {
    Object.assign(page.view, change);
    draw();
  });
}

/** Live says that all that is shown is current, which a node's report may not be. */
function freshness(lost) {
  if (lost) {
    return badge("Offline", "bad");
  }
  if (!state || state.loading) {
    return nothing;
  }
  const stale = state.overview.nodes.filter((node) => node.stale).length;
  return stale > 0 ? badge(`${counted(stale, "node")} out of date`, "warn") : badge("Live", "good");
}

function draw() {
  const page = PAGES[location.hash] ?? PAGES["#gpus"];
  const lost =
    failure ?? (state?.lost && `Lost the cluster: ${state.lost}. Trying again; what is shown may be out of date.`);
  const link = ([hash, each]) =>
    html`<a href=${hash} aria-current=${each === page ? "page" : nothing}>${each.title}</a>`;
  document.documentElement.dataset.theme = theme;
  document.title = `${page.title} · vGPU console`;
  render(
    html`
    <header class="top">
      <h1><img src="/icon.svg" alt="" width="26" height="26"> vGPU console</h1>
      <nav aria-label="Sections">${Object.entries(PAGES).map(link)}</nav>
      <span class="muted" title="The kubeconfig's context">${state?.cluster}</span>
      ${state?.readOnly ? badge("Read-only") : nothing}
      <span role="status">${freshness(lost)}</span>
      <button type="button" @click=${() => openForm("values", {})}>Settings</button>
      <button type="button" @click=${switchTheme}>Theme: ${theme}</button>
    </header>
    <main>
      ${lost ? html`<p class="message bad" role="alert">${lost}</p>` : nothing}
      <div class=${lost ? "stale" : ""}>${content(page)}</div>
    </main>`,
    document.getElementById("page"),
  );
}

async function follow() {
  for (let version = ""; ; draw()) {
    try {
      ({ version, state } = await stateAfter(version));
      failure = null;
    } catch (error) {
      version = "";
      failure = error.message;
      draw();
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }
}

addEventListener("hashchange", draw);
draw();
follow();
