// A design is its YAML as plain data, so what the editor does not touch stays as it is. A path is a list of keys.

export const get = (design, path) =>
  path.reduce((part, key) => (part && typeof part === "object" && Object.hasOwn(part, key) ? part[key] : undefined), design);
export const startsWith = (path, prefix) => prefix.every((key, index) => key === path[index]);
export const same = (one, other) => one?.length === other?.length && startsWith(one ?? [], other ?? []);
export const kindOf = (path) => ({ automata: "automaton", locations: "location", edges: "edge" })[path.at(-2)];
export const parentOf = (path) => path.slice(0, -2);
export const children = (design, path, key) =>
  Object.keys(get(design, [...path, key]) ?? {}).map((name) => [...path, key, key === "edges" ? Number(name) : name]);

// `undefined` removes the key.
export function set(design, path, value) {
  const holder = path.slice(0, -1).reduce((part, key) => (Object.hasOwn(part, key) && part[key]) || (part[key] = {}), design);
  if (value === undefined) delete holder[path.at(-1)];
  else holder[path.at(-1)] = value;
}

export const automatonOf = (path) => (!path.length || kindOf(path) === "automaton" ? path : automatonOf(parentOf(path)));

// An automaton's locations at any depth, but not those of automata that run inside it.
export const locationsOf = (design, path) =>
  children(design, path, "locations").flatMap((inner) => [inner, ...locationsOf(design, inner)]);

export const edgesOf = (design, path) =>
  [path, ...locationsOf(design, path)].flatMap((holder) => children(design, holder, "edges"));

export const automataOf = (design, path = []) =>
  children(design, path, "automata").flatMap((automaton) => [
    automaton,
    ...locationsOf(design, automaton).flatMap((location) => automataOf(design, location)),
  ]);

export const namesOf = (paths) => paths.map((path) => path.at(-1));
export const initialOf = (design, path) => get(design, [...path, "initial"]) || namesOf(children(design, path, "locations"))[0];
export const holdsAutomata = (design, path) => children(design, path, "automata").length > 0;

export const labelsOf = (design) =>
  [...new Set(automataOf(design).flatMap((each) => edgesOf(design, each).map((edge) => get(design, edge).label)))].filter(Boolean);

export function unused(stem, taken) {
  let number = 1;
  while (taken.includes(stem + number)) number += 1;
  return stem + number;
}

// The names that a thing's own must differ from.
export function rivals(design, path) {
  if (kindOf(path) === "location") return namesOf(locationsOf(design, automatonOf(path)));
  if (path[0] === "properties") return namesOf(children(design, [], "properties"));
  return namesOf([...automataOf(design), ...children(design, [], "variables"), ...children(design, [], "constants")]);
}

export function addAutomaton(design, parent) {
  const path = [...parent, "automata", unused("Agent", rivals(design, []))];
  set(design, path, { locations: {} });
  return path;
}

export function addLocation(design, parent, at) {
  const path = [...parent, "locations", unused("location", namesOf(locationsOf(design, automatonOf(parent))))];
  set(design, path, { at });
  set(design, [...parent, "initial"], initialOf(design, parent));
  return path;
}

export function addEdge(design, source, target) {
  const path = [...automatonOf(source), "edges"];
  const edges = [...(get(design, path) ?? []), { from: source.at(-1), to: target.at(-1) }];
  set(design, path, edges);
  return [...path, edges.length - 1];
}

function detach(design, path) {
  const parent = parentOf(path);
  const first = initialOf(design, parent) === path.at(-1);
  set(design, path, undefined);
  if (kindOf(path) === "location" && first) set(design, [...parent, "initial"], namesOf(children(design, parent, "locations"))[0]);
  if (kindOf(parent) === "location" && !children(design, parent, path.at(-2)).length) set(design, path.slice(0, -1), undefined);
}

export function remove(design, path) {
  if (kindOf(path) === "edge") return void get(design, path.slice(0, -1)).splice(path.at(-1), 1);
  if (kindOf(path) === "location") {
    const gone = namesOf([path, ...locationsOf(design, path)]);
    for (const edge of edgesOf(design, automatonOf(path)).reverse()) {
      const { from, to } = get(design, edge);
      if (gone.includes(from) || gone.includes(to)) remove(design, edge);
    }
  }
  detach(design, path);
}

// Where a location may be put: in its automaton, or in another location of it that runs no automata.
export const homesOf = (design, path) =>
  [automatonOf(path), ...locationsOf(design, automatonOf(path))].filter((home) => !startsWith(home, path) && !holdsAutomata(design, home));

export function move(design, path, home, at) {
  const location = { ...get(design, path), at };
  const moved = [...home, "locations", path.at(-1)];
  if (same(moved, path)) {
    set(design, path, location);
    return path;
  }
  // A location that the run started in is still where it starts, if it moves into its sibling.
  const started = initialOf(design, parentOf(path)) === path.at(-1) && same(parentOf(home), parentOf(path));
  detach(design, path);
  set(design, moved, location);
  if (started) set(design, [...parentOf(home), "initial"], home.at(-1));
  set(design, [...home, "initial"], started ? path.at(-1) : initialOf(design, home));
  return moved;
}

export function rename(design, path, name) {
  const old = path.at(-1);
  const swap = (word) => (word === old ? name : word);
  const everywhere = automataOf(design).flatMap((automaton) => locationsOf(design, automaton));
  const bearers = [...namesOf(everywhere), ...rivals(design, []), ...labelsOf(design)].filter((each) => each === old);
  const rewrite = (at) => {
    const text = get(design, at);
    if (typeof text === "string") set(design, at, text.replace(/[\p{L}\p{N}_]+/gu, swap));
    else if (Array.isArray(text)) text.forEach((_, index) => rewrite([...at, index]));
  };
  if (kindOf(path) === "location") {
    const ends = edgesOf(design, automatonOf(path)).flatMap((edge) => [[...edge, "from"], [...edge, "to"]]);
    [...ends, [...parentOf(path), "initial"]].forEach(rewrite);
  } else if (path[0] === "variables" || path[0] === "constants") {
    const edges = automataOf(design).flatMap((automaton) => edgesOf(design, automaton));
    everywhere.flatMap((each) => [[...each, "invariant"], [...each, "flow"]]).forEach(rewrite);
    edges.flatMap((each) => [[...each, "guard"], [...each, "reset"]]).forEach(rewrite);
    [["initially"], ...children(design, [], "variables"), ...children(design, [], "constants")].forEach(rewrite);
  }
  // Where two things bear the name, a question may mean the other, so it is left for its author.
  if (path[0] !== "properties" && bearers.length === 1) {
    children(design, [], "properties").flatMap((each) => [each, [...each, "check"]]).forEach(rewrite);
  }
  const holder = path.slice(0, -1);
  set(design, holder, Object.fromEntries(Object.entries(get(design, holder)).map(([key, value]) => [swap(key), value])));
  return [...holder, name];
}
