// The last step: the policy in plain words beside its text, what is wrong with it, and the button that runs it.

import { Refusal, call, store, storePolicy } from "../client.js";
import { ask, aside, buttons, count, fill, h, note } from "../dom.js";
import { fileField, part, textField } from "../fields.js";
import { action, diagnosis, pointer, troubles, worded } from "../messages.js";
import { plainWords } from "../policy.js";
import { after, spend } from "./choices.js";
import { confirmed, draft, lacking, restated, stored, tables } from "./drafting.js";
import { guess } from "./guess.js";
import { step } from "./step.js";

const PAUSE = 350;

export function reviewStep(desk) {
  const { choices } = desk, own = () => choices.source === "own";
  const status = h.div({ id: "diagnostics", tabIndex: -1, "aria-live": "polite" }), plain = h.div({ className: "plain" });
  const numbers = h.pre({ "aria-hidden": true }), area = h.textarea({ id: "policy", rows: 22, wrap: "off", spellcheck: false });
  area.oninput = () => desk.set({ text: area.value });
  area.onscroll = () => (numbers.scrollTop = area.scrollTop);
  const both = h.div(
    { className: "pair" }, h.div(h.h3("In plain words"), plain),
    h.div(h.h3(h.label({ htmlFor: "policy" }, "Policy, in YAML")), h.div({ className: "lined" }, numbers, area)),
  );
  // A check may end while a figure is being typed, so each guessed line keeps its note from one to the next.
  const guesses = new Map();
  let timer, depended, reviewing, settle, drafted = [];

  function showText(text) {
    if (area.value !== text) area.value = text;
    numbers.textContent = text.split("\n").map((_, index) => index + 1).join("\n");
    both.hidden = !text && !own();
  }

  async function policy() {
    if (own()) return { text: choices.text, files: choices.attachments };
    if (!desk.ready) return stored(desk);
    return { text: confirmed(await draft(desk), choices.confirmed), files: {} };
  }

  // Resolves to what would be run, with all that is wrong with it.
  async function review() {
    const { saved } = desk, gaps = lacking(desk, desk.ready || saved?.needs_data || (own() && choices.dataset));
    if (own() && !choices.text.trim()) return { gaps: [["policy", "Policy, in YAML"]] };
    if (gaps.length && !own() && !saved) return { gaps };
    try {
      const { id, text, files } = await policy();
      const on = gaps.some(([id]) => ["data", "sheet"].includes(id)) ? {} : tables(choices);
      return { gaps, id, text, files, ...(await call("checks", { body: { text, files, ...on }, signal: desk.signal })) };
    } catch (error) {
      return { gaps, error };
    }
  }

  function show({ gaps, text = "", error, diagnostics = [], plain_words: passages = [] }) {
    showText(own() ? choices.text : text);
    drafted = text.split("\n");
    fill(plain, passages.length ? plainWords([...subject(), ...passages]) : aside("These appear once the policy can be read."));
    const leftOut = passages.filter(({ heading }) => heading.startsWith("Left out")).map(({ heading, sentences }) => note("warning", `${heading}: `, worded(sentences.join(" "))));
    const notes = [
      gaps.length > 0 && note("neutral", "Still to choose: ", gaps.slice(0, 8).map((gap, index) => [index > 0 && ", ", pointer(...gap)]), gaps.length > 8 && ", and more", "."),
      error && troubles(error), dated(), ...leftOut, ...diagnostics.map(told),
    ].filter(Boolean);
    const focused = document.activeElement;
    fill(status, notes.length ? notes : note("fine", "No mistakes found."));
    if (status.contains(focused)) focused.focus({ preventScroll: true });
    status.ariaBusy = null;
  }

  function subject() {
    const table = desk.tables.find((each) => each.id === choices.dataset), model = desk.models.find((each) => each.id === after("model", choices.answers));
    const rows = table && `the ${desk.preview ? count(desk.preview.rows, "row") : "rows"} of ${table.name}${choices.sheet && `, sheet ${choices.sheet}`}`;
    const told = model ? `The model ${model.name} is asked about ${rows}.` : `The answers are in the column ${after("column", choices.answers)}, for ${rows}.`;
    return rows && choices.answers ? [{ heading: "What is audited", sentences: [told] }] : [];
  }

  // A stored policy's facts about the data were stated for an earlier table.
  function dated() {
    const old = desk.saved?.facts.filter(({ name, value }) => name.startsWith("data_") && value && !(name in restated(desk))) ?? [];
    const told = old.map(({ label, value }) => `${label}: ${value}`).join("; ");
    return told && note("warning", pointer("about"), `: these were stated for an earlier audit, so see that they are true of this table. ${told}.`);
  }

  function told(found) {
    const jump = found.path === "policy.yaml" ? h.button({ type: "button", className: "link", onclick: () => select(found) }, `Line ${found.line}`) : undefined;
    const line = drafted[found.line - 1];
    if (found.code !== "guess" || !(own() || desk.ready)) return diagnosis(found, jump);
    if (!guesses.has(line)) guesses.set(line, guess(line, (settled) => confirm(line, settled)));
    return guesses.get(line)(jump);
  }

  function confirm(line, settled) {
    desk.set(own() ? { text: confirmed(choices.text, [[line, settled]]) } : { confirmed: [...choices.confirmed, [line, settled]] });
    status.focus();
  }

  function select({ line, column }) {
    const lines = area.value.split("\n"), start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    area.focus();
    area.setSelectionRange(start + column - 1, start + (lines[line - 1] ?? "").length);
    area.scrollTop = (line - 5) * parseFloat(getComputedStyle(area).lineHeight);
  }

  function refresh() {
    const { name, ...rest } = choices, now = JSON.stringify([rest, desk.previewed]);
    if (depended === (depended = now)) return;
    area.readOnly = !own();
    if (own()) showText(choices.text);
    status.ariaBusy = "true";
    status.closest(".card").querySelector(".trouble").replaceChildren();
    clearTimeout(timer);
    settle?.();
    const mine = (reviewing = new Promise((resolve) => (settle = resolve)));
    // Until the table is read, its sheets and columns are not known.
    if (choices.dataset && !desk.previewed) return;
    const done = settle;
    timer = setTimeout(async () => {
      const found = await review();
      // A slow reply about earlier choices must not replace a later one.
      if (reviewing === mine) show(found), done(found);
    }, PAUSE);
  }

  async function reviewed() {
    for (let found; ; ) if ((found = await reviewing)) return found;
  }

  async function run() {
    // A check that failed for want of the server deserves another try.
    if ((await reviewed()).error) (depended = null), refresh();
    const { gaps, error, id, text, files, diagnostics } = await reviewed();
    const blocked = gaps.length ? "make the choices that are still open" : error || diagnostics.some((found) => found.severity === "error") ? "mend the mistakes"
      : desk.ready && diagnostics.some((found) => found.code === "guess") && "confirm each guess, or change the choice behind it";
    if (blocked) {
      status.focus();
      throw new Refusal(`first ${blocked}, as listed in this step`);
    }
    const kept = id ? { id } : await storePolicy(text, files);
    if (kept.needs_data && !choices.dataset) throw new Refusal("this policy needs a table, so choose one in step 2");
    const request = { ...choices.options, ...tables(choices), policy: kept.id, name: choices.name.trim() || undefined };
    const audit = await store("audits", { ...request, model: after("model", choices.answers) ?? choices.options.model });
    spend(choices, audit.id);
    location.hash = `/audits/${audit.id}${audit.known ? "?known=1" : ""}`;
  }

  const mayOverwrite = async () => !choices.text.trim() || ask("Replace your own text?", "Replace", h.p("The policy that you typed will be lost."));
  const edit = action("Edit the text myself", async () => {
    const { text, files } = await reviewed();
    if (!text) throw new Refusal("there is no text yet, so first make the choices that are still open");
    if (await mayOverwrite()) desk.set({ source: "own", text, attachments: files }), area.focus();
  });
  const first = action("Draft one from the table", async () => {
    if (!desk.preview) throw new Refusal("first choose a table, and its sheet if it has several");
    const { dataset, sheet, output_column } = tables(choices), { text } = await call("drafts", { body: { dataset, sheet, output_column, reusable: true } });
    if (await mayOverwrite()) desk.set({ text });
  });
  const take = async (files) => desk.set({ attachments: Object.fromEntries(await Promise.all(files.map(async (file) => [file.name, await file.text()]))) });
  const attached = () => Object.keys(choices.attachments).join(", ");
  const tools = part(() => [choices.source, attached()], () => (own()
    ? [buttons(first), fileField({ id: "attachments", label: "Designs or dilemmas that it names, if any", properties: { multiple: true }, help: attached() && `Attached: ${attached()}`, take })]
    : choices.source && buttons(edit)));
  const naming = textField({
    id: "name", value: choices.name, properties: { maxLength: 200 }, help: "Such as “Hiring, first quarter”. Left empty, it takes the policy's name.", set: (name) => desk.set({ name }),
  });
  const whole = h.div(status, both, tools, naming, buttons(Object.assign(action("Run the audit", run, "primary"), { id: "run" })));
  showText("");
  return step("Read the policy, and run it", Object.assign(whole, { refresh: () => (tools.refresh(), refresh()) }));
}
