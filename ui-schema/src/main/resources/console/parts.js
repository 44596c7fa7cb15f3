// Small pieces that the pages share. lit-html puts every value in as text.
import { html, nothing } from "/lit-html/lit-html.js";

const PAGE_SIZE = 20;

export const size = (mib) => (mib > 0 && mib <= 512 ? `${mib} MiB` : `${Math.round(mib / 1024)} GiB`);

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Only the command line's own first words get a capital, since any other word may be an object's name. */
export const sentence = (text) =>
  text.replace(/^(the|there|you|cannot|nothing|a|someone) /, (word) => word[0].toUpperCase() + word.slice(1)) +
  (/[.!?]$/.test(text) ? "" : ".");

export const message = (tone, text) =>
  html`<p class="message ${tone}" role=${tone === "bad" ? "alert" : "status"}>${sentence(text)}</p>`;

export const button = (label, onClick, tone = "") =>
  html`<button type="button" class=${tone} @click=${onClick}>${label}</button>`;

export const badge = (text, tone = "plain") => html`<span class="badge ${tone}">${text}</span>`;

const TONES = {
  good: ["Ready"],
  plain: ["Disabled", "VFsOff", "PassedThrough", "NoSRIOV"],
  accent: ["Pending", "Enabling", "Disabling", "ChangingMode", "ChangingLayout"],
};

export const toneOf = (reason) => Object.keys(TONES).find((tone) => TONES[tone].includes(reason)) ?? "warn";

export const stateBadge = (reason) => badge(reason ?? "Pending", toneOf(reason ?? "Pending"));

export const nextStep = (text) => (text ? html`<p><b>Next:</b> ${text}</p>` : nothing);

export const empty = (title, text, action = nothing) =>
  html`<div class="empty"><h2>${title}</h2><p>${text}</p>${action}</div>`;

export const matches = (filter, texts) => {
  const all = texts.join("\n").toLowerCase();
  return filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
};

export const search = (label, view, update) => html`
  <input type="search" aria-label=${label} placeholder=${label} .value=${view.filter}
    @input=${(event) => update({ filter: event.target.value, page: 0 })}>`;

/** One page of a list, and the controls for the others. */
export function paged(items, noun, view, update) {
  const last = Math.max(0, Math.ceil(items.length / PAGE_SIZE) - 1);
  const page = Math.min(view.page, last);
  const shown = items.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  // A button that is really disabled would drop the keyboard's focus.
  const turn = (label, to) => {
    const off = to < 0 || to > last;
    return html`<button type="button" aria-disabled=${off} @click=${() => off || update({ page: to })}>${label}</button>`;
  };
  const controls = html`
    <nav class="pager" aria-label="Pages">
      <span role="status">${page * PAGE_SIZE + 1}–${page * PAGE_SIZE + shown.length} of ${counted(items.length, noun)}</span>
      ${turn("Previous", page - 1)} ${turn("Next", page + 1)}
    </nav>`;
  return { shown, pager: last > 0 ? controls : nothing };
}
