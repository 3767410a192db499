// The three steps: a table, a model and a policy.

import { $, Refusal, call, diagnosis, make, note, on, when } from "./client.js";

const PAUSE = 350;
let datasets = [], models = [], attachments = [], timer, checks = 0;

function fill(select, nothing, options, chosen = select.value) {
  select.replaceChildren(new Option(nothing, ""), ...options);
  select.value = chosen;
  if (select.selectedIndex < 0) select.value = "";
}

export async function refreshChoices(chosen = {}) {
  const lists = await Promise.all(["datasets", "models", "policies"].map((kind) => call(`${kind}?limit=1000`)));
  [datasets, models] = lists.map((page) => page.items);
  const dated = (things) => things.map((thing) => new Option(`${thing.name} (${when(thing.created)})`, thing.id));
  fill($("dataset"), "No table", dated(datasets), chosen.dataset);
  fill($("items"), "No catalogue", dated(datasets), chosen.items);
  fill($("earlier-policy"), "Or start from an earlier one", dated(lists[2].items), "");
  $("earlier-policy").hidden = !lists[2].total;
  $("welcome").hidden = !models.some((model) => model.kind === "demo");
  showTable(chosen.model && `model:${chosen.model}`);
}

function showTable(model) {
  leaveExample();
  const table = datasets.find((dataset) => dataset.id === $("dataset").value);
  const size = table?.rows == null ? "" : `${table.rows.toLocaleString()} rows. Columns: ${table.columns.join(", ")}.`;
  $("about-table").textContent = table ? [size, ...table.notes].join(" ") : "CSV, xlsx, Parquet or JSON, one row an input.";
  const named = (each) => new Option(each.description ? `${each.name}: ${each.description}` : each.name, `model:${each.id}`);
  const groups = [
    make("optgroup", { label: "Ask a model" }, ...models.map(named)),
    make("optgroup", { label: "Read them from a column" }, ...(table?.columns ?? []).map((name) => new Option(`The column ${name}`, `column:${name}`))),
  ];
  fill($("model"), "Choose a model or a column", groups.filter((group) => group.children.length), model);
  checkSoon();
}

const value = (id) => $(id).value.trim() || undefined;
const chosen = (kind) => ($("model").value.startsWith(`${kind}:`) ? $("model").value.slice(kind.length + 1) : undefined);
const tables = () => ({ dataset: value("dataset"), items: value("items"), output_column: chosen("column"), list_by: value("list-by"), rank_by: value("rank-by"), sheet: value("sheet") });

function setPolicy(text, files = []) {
  $("policy").value = text;
  $("policy").dataset.edited = "";
  attachments = files;
  $("attachments").value = "";
  checkSoon();
}

function mayReplace() {
  return !$("policy").dataset.edited || !value("policy") || confirm("Replace the policy that you have typed?");
}

function checkSoon() {
  $("line-numbers").textContent = $("policy").value.split("\n").map((_, index) => index + 1).join("\n");
  $("attached").textContent = attachments.length ? `Attached: ${attachments.map((file) => file.name).join(", ")}` : "";
  clearTimeout(timer);
  checks += 1;
  timer = setTimeout(check, PAUSE, checks);
}

async function check(turn) {
  let notes = [];
  try {
    if (value("policy")) {
      const files = Object.fromEntries(await Promise.all(attachments.map(async (file) => [file.name, await file.text()])));
      const { diagnostics } = await call("checks", { body: { text: $("policy").value, files, ...tables() } });
      notes = diagnostics.map((found) => diagnosis(found, found.path === "policy.yaml" ? jump(found) : undefined));
      if (!notes.length) notes = [note("fine", "No mistakes found.")];
    }
  } catch (error) {
    notes = [note("warning", `The policy was not checked. ${error.message}`)];
  }
  // A slow reply about earlier text must not replace a later one.
  if (turn === checks) $("diagnostics").replaceChildren(...notes);
}

function jump({ line, column }) {
  const onclick = () => {
    const policy = $("policy"), lines = policy.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    policy.focus();
    policy.setSelectionRange(start + column - 1, start + (lines[line - 1] ?? "").length);
    policy.scrollTop = (line - 5) * parseFloat(getComputedStyle(policy).lineHeight);
  };
  return make("button", { type: "button", onclick }, `Line ${line}`);
}

function uploader(input, kind, role) {
  on($(input), "change", async () => {
    const [file] = $(input).files, body = new FormData();
    if (!file) return;
    body.append("file", file);
    try {
      await refreshChoices({ [role]: (await call(kind, { body })).id });
    } finally {
      $(input).value = "";
    }
  });
}

export async function submit() {
  if (!value("policy")) throw new Refusal("Write a policy first, or draft one from the table.");
  const body = new FormData();
  body.append("policy", new Blob([$("policy").value]), "policy.yaml");
  attachments.forEach((file) => body.append("files", file));
  const policy = await call("policies", { body });
  if (policy.needs_data && !value("dataset")) throw new Refusal("Upload or choose a table in step 1.");
  if (policy.needs_data && !value("model")) throw new Refusal("Choose where the answers come from in step 2.");
  const request = { policy: policy.id, model: chosen("model"), ...tables() };
  for (const name of ["withhold", "redact", "label"]) request[name] = value(name)?.split(/\s*,\s*/).filter(Boolean);
  for (const name of ["budget", "seed"]) request[name] = value(name) && Number(value(name));
  return call("audits", { body: request });
}

uploader("table-file", "datasets", "dataset");
uploader("items-file", "datasets", "items");
uploader("model-file", "models", "model");
$("dataset").addEventListener("change", () => showTable());
for (const id of ["model", "items", "list-by"]) $(id).addEventListener("change", checkSoon);
$("policy").addEventListener("input", () => {
  $("policy").dataset.edited = "yes";
  checkSoon();
});
$("policy").addEventListener("scroll", () => ($("line-numbers").scrollTop = $("policy").scrollTop));
$("attachments").addEventListener("change", () => {
  attachments = [...$("attachments").files];
  checkSoon();
});

on($("draft"), "click", async () => {
  if (!value("dataset")) throw new Refusal("Upload or choose a table in step 1.");
  const { text } = await call("drafts", { body: { dataset: value("dataset"), sheet: value("sheet"), output_column: chosen("column") } });
  if (mayReplace()) setPolicy(text);
});

on($("earlier-policy"), "change", async () => {
  if (!value("earlier-policy") || !mayReplace()) return;
  const policy = await call(`policies/${value("earlier-policy")}`);
  setPolicy(policy.text, Object.entries(policy.attachments).map(([name, text]) => new File([text], name)));
});

on($("example"), "click", async () => {
  if (!mayReplace()) return;
  const example = await call("examples", { method: "POST" });
  await refreshChoices(example);
  setPolicy(example.text);
  $("label").value = example.label.join(", ");
  $("label").dataset.forDataset = example.dataset;
  $("run").scrollIntoView({ block: "end" });
  $("run").focus();
});

// The example's catalogue and labels would be wrong for the newcomer's own table.
function leaveExample() {
  if (!$("label").dataset.forDataset || $("label").dataset.forDataset === value("dataset")) return;
  $("label").value = $("items").value = $("label").dataset.forDataset = "";
}
