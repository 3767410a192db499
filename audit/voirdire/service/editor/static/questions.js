// The design's properties, and a builder that writes one from menus.

import * as model from "./design.js";
import { button, field, hint, html, menu } from "./dom.js";
import { named, textField } from "./fields.js";
import { change, show, state } from "./store.js";

const KINDS = [
  ["never", "It never happens that"],
  ["always", "It is always true that"],
  ["reachable", "It can happen that"],
  ["always reachable", "From every state, it can still happen that"],
  ["range", "What is the range of"],
];
const RELATIONS = [">", ">=", "=", "!=", "<=", "<"];
const form = { kind: "never", joint: "and", quantity: "", clauses: [{}] };

const among = (choices, chosen) => (choices.includes(chosen) ? chosen : choices[0]);
const setter = (holder, key) => (value) => {
  holder[key] = value;
  show();
};

// Return the menus for one clause, and a function that gives its text.
function clauseRow(clause, quantities, update) {
  const automata = model.automataOf(state.design).filter((path) => model.locationsOf(state.design, path).length);
  const choose = (label, key, choices) => {
    clause[key] = among(choices, clause[key]);
    return field(label, menu(choices, clause[key], setter(clause, key)), { bare: true });
  };
  const subject = choose("Subject", "subject", [...model.namesOf(automata), ...quantities]);
  const automaton = automata.find((path) => path.at(-1) === clause.subject);
  if (automaton) {
    const places = model.namesOf(model.locationsOf(state.design, automaton));
    const controls = [subject, choose("Relation", "relation", ["is in", "is not in"]), choose("Location", "place", places)];
    return [controls, () => `${clause.relation === "is in" ? "" : "not "}${clause.subject} in ${clause.place}`];
  }
  const value = html("input", { value: (clause.value ??= "0"), list: "quantities", oninput: () => update((clause.value = value.value)) });
  const controls = [subject, choose("Relation", "relation", RELATIONS), field("Value", value, { bare: true })];
  return [controls, () => `${clause.subject} ${clause.relation} ${clause.value}`];
}

function builder() {
  const counts = model.labelsOf(state.design).map((label) => `count(${label})`);
  const quantities = [...new Set([...Object.keys(state.design.variables ?? {}), "time", ...counts])];
  const preview = html("p", { class: "code" });
  const update = () => {
    const condition = rows.map(([, text]) => text()).join(` ${form.joint} `);
    preview.textContent = ranged ? `range ${form.quantity}${condition && ` when ${condition}`}` : `${form.kind} ${condition}`;
  };
  const choose = (label, key, choices) => field(label, menu(choices, form[key], setter(form, key)), { bare: true });
  const ranged = form.kind === "range";
  if (!ranged && !form.clauses.length) form.clauses.push({});
  form.quantity = among(quantities, form.quantity);
  const rows = form.clauses.map((clause) => clauseRow(clause, quantities, update));
  update();
  const add = () =>
    change((design) => void model.set(design, ["properties", model.unused("question", model.rivals(design, ["properties"]))], preview.textContent));
  const drop = (index) => button("×", () => setter(form, "clauses")(form.clauses.toSpliced(index, 1)), { "aria-label": "Remove this condition" });
  return html(
    "div",
    { class: "card" },
    choose("Kind of question", "kind", KINDS),
    ranged && [choose("Quantity", "quantity", quantities), rows.length > 0 && hint("in the states where")],
    rows.map(([controls], index) => html("div", { class: "row clause" }, controls, (ranged || rows.length > 1) && drop(index))),
    rows.length > 1 && choose("How the conditions combine", "joint", [["and", "all of these at once"], ["or", "any of these"]]),
    html("datalist", { id: "quantities" }, quantities.map((value) => html("option", { value }))),
    preview,
    html("div", { class: "actions" }, button("Add a condition", () => setter(form, "clauses")([...form.clauses, {}])), button("Add question", add, { class: "primary" })),
  );
}

function question(path) {
  const long = typeof model.get(state.design, path) === "object";
  return html(
    "div",
    { class: "row" },
    textField(`Question ${path[1]}`, long ? [...path, "check"] : path, { lines: 2, bare: true, read: (text) => text }),
    button("×", () => change((design) => void model.set(design, path, undefined)), { "aria-label": `Remove ${path[1]}` }),
  );
}

export function questionsPanel() {
  const paths = model.children(state.design, [], "properties");
  return [
    html("h2", {}, "Build a question"),
    builder(),
    html("h2", {}, "Questions to verify"),
    paths.length ? paths.map((path) => html("div", { class: "card" }, named("Name of question", path, question, { bare: true }))) : hint("There are none yet."),
  ];
}
