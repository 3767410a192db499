// Follow an audit, show its report, and compare two.

import { $, attempt, badge, call, diagnosis, make, note, on, send, when } from "./client.js";

const ticked = new Set();
let shown, following, listed = [], size = 20, timer;

const unfinished = (audit) => ["pending", "active"].includes(audit.status);
const subject = ({ model, output_column: column }) => (model ? ` model ${model}` : column ? ` column ${column}` : "");
const state = (audit) => audit.verdict ?? audit.status;

export async function refreshAudits() {
  const page = await call(`audits?limit=${size}`);
  clearTimeout(timer);
  if (page.items.some(unfinished)) timer = setTimeout(() => refreshAudits().catch(() => {}), 2000);
  $("history").hidden = !page.total;
  $("more").hidden = page.next === null || size >= 1000;
  const states = (audits) => audits.map((audit) => audit.id + state(audit)).join();
  if (states(page.items) !== states(listed)) $("audits").replaceChildren(...page.items.map(row));
  listed = page.items;
  $("compare").disabled = ticked.size !== 2;
}

function row(audit) {
  const tick = make("input", { type: "checkbox", checked: ticked.has(audit.id), disabled: audit.status !== "success" });
  tick.ariaLabel = `Tick ${audit.name} of ${when(audit.created)}`;
  tick.onchange = () => {
    tick.checked ? ticked.add(audit.id) : ticked.delete(audit.id);
    $("compare").disabled = ticked.size !== 2;
  };
  const remove = async () => {
    if (!confirm(`Delete this audit of "${audit.name}" and its evidence?`)) return;
    await send(`audits/${audit.id}`, { method: "DELETE" });
    ticked.delete(audit.id);
    if (shown === audit.id) {
      following.abort();
      $("result").hidden = true;
      history.replaceState(null, "", location.pathname);
    }
    await refreshAudits();
  };
  return make(
    "li", {}, tick, make("span", { className: "name" }, audit.name, make("span", { className: "aside" }, subject(audit))),
    badge(state(audit)),
    make("span", { className: "aside" }, when(audit.created)),
    make("button", { type: "button", onclick: () => openAudit(audit.id) }, "Open"),
    on(make("button", { type: "button" }, "Delete"), "click", remove),
  );
}

export function openAudit(id) {
  following?.abort();
  const { signal } = (following = new AbortController());
  shown = id;
  history.replaceState(null, "", `#${id}`);
  $("result").hidden = false;
  $("finished").hidden = $("under-way").hidden = true;
  $("failure").replaceChildren();
  $("result").scrollIntoView();
  return attempt($("result-name"), () => follow(id, signal).catch((error) => signal.aborted || Promise.reject(error)));
}

async function follow(id, signal) {
  let audit;
  while (!audit || unfinished(audit)) {
    try {
      for await (audit of events(id, signal)) showProgress(audit);
    } catch (error) {
      if (signal.aborted || [401, 404].includes(error.status)) throw error;
      $("task").textContent = "The server does not answer. The audit is safe; trying again.";
    }
    if (!audit || unfinished(audit)) await new Promise((wake) => setTimeout(wake, 1000));
  }
  $("failure").replaceChildren(...audit.diagnostics.map((found) => diagnosis(found)));
  if (audit.status === "success") {
    $("report").srcdoc = await (await send(`audits/${id}/report`, { signal })).text();
    $("finished").hidden = false;
    $("result").scrollIntoView();
  }
  await refreshAudits();
}

// EventSource cannot send a key, so the stream is read by hand.
async function* events(id, signal) {
  const reader = (await send(`audits/${id}/events`, { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    yield* lines.filter((line) => line.startsWith("data:")).map((line) => JSON.parse(line.slice(5)));
  }
}

function showProgress(audit) {
  const { task, done, total } = audit.progress;
  $("result-name").replaceChildren(`${audit.name} `, badge(state(audit)));
  $("under-way").hidden = !unfinished(audit);
  $("task").textContent = total ? `${task}: ${done.toLocaleString()} of ${total.toLocaleString()}` : task;
  total ? ($("progress").value = done / total) : $("progress").removeAttribute("value");
}

// In a frame without an address of its own, a link to a section would load this page instead.
$("report").addEventListener("load", () => {
  $("report").contentDocument.querySelectorAll('a[href^="#"]').forEach((link) => {
    link.setAttribute("href", `about:srcdoc${link.getAttribute("href")}`);
  });
});

on($("cancel"), "click", () => send(`audits/${shown}/cancel`, { method: "POST" }));
on($("more"), "click", () => ((size += 20), refreshAudits()));

for (const button of $("downloads").children) {
  on(button, "click", async () => {
    const href = URL.createObjectURL(await (await send(`audits/${shown}/${button.dataset.path}`)).blob());
    make("a", { href, download: button.dataset.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

on($("compare"), "click", async () => {
  const [later, earlier] = listed.filter((audit) => ticked.has(audit.id));
  const { regressed, summary, norms, notes } = await call(`audits/${later.id}/diff?baseline=${earlier.id}`);
  const line = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const verdict = (word) => (word ? badge(word) : "absent");
  const worse = (n) => n.measures.filter((each) => each.direction === "worse").map((each) => each.summary);
  const warnings = norms.flatMap((n) => [...n.cautions, ...worse(n)].map((text) => note("warning", `${n.norm}: ${text}`)));
  $("comparison").replaceChildren(
    note(regressed ? "error" : warnings.length ? "warning" : "fine", summary),
    make(
      "table", {}, line("th", ["Norm", "Earlier", "Later", "New breaches", "Fixed", "Unchanged", "Untested"]),
      ...norms.map((n) => line("td", [n.norm, verdict(n.before), verdict(n.after), n.new, n.fixed, n.unchanged, n.untested])),
    ),
    ...norms.filter((n) => n.regression).map((n) => note("error", `${n.norm}: ${n.regression}`, make("span", { className: "aside" }, n.examples.join("; ")))),
    ...warnings,
    ...notes.map((text) => make("p", { className: "aside" }, text)),
  );
});
