// Calls to the service, and the little that the page's parts share. Users' text is only ever added as text.

export const $ = (id) => document.getElementById(id);

export class Refusal extends Error {
  constructor(message, status = 0, diagnostics = []) {
    super(message);
    Object.assign(this, { status, diagnostics });
  }
}

export async function send(path, { method, body, signal } = {}) {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("voirdire-key")}` };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const reply = await fetch(`v1/${path}`, { method: method ?? (body ? "POST" : "GET"), headers, body, signal }).catch(() => {
    throw new Refusal("The server does not answer.");
  });
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  throw new Refusal(problem.detail ?? reply.statusText, reply.status, problem.diagnostics);
}

export const call = async (path, options) => (await send(path, options)).json();

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const note = (tone, ...children) => make("p", { className: `note ${tone}` }, ...children);
export const badge = (word) => make("span", { className: `badge ${word}` }, word);
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

export function diagnosis(found, place = `${found.path}:${found.line}: `) {
  const label = found.severity === "warning" ? "Warning: " : "";
  return note(found.severity, place, label + found.message, make("span", { className: "aside" }, found.hint));
}

// Do some work for a control, and show what goes wrong in the control's own card.
export async function attempt(control, work) {
  const trouble = control.closest(".card").querySelector(".trouble");
  trouble.replaceChildren();
  control.disabled = control.ariaBusy = true;
  try {
    await work();
  } catch (error) {
    const notes = error.diagnostics?.map((found) => diagnosis(found)) ?? [];
    trouble.replaceChildren(...(notes.length ? notes : [note("error", error.message)]));
  } finally {
    control.disabled = control.ariaBusy = false;
  }
}

export function on(control, event, work) {
  control.addEventListener(event, () => attempt(control, work));
  return control;
}
