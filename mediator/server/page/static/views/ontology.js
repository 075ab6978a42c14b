import { button, card, counted, fill, h, heading, sentence } from "../dom.js";
import {
  checkHealth,
  classes,
  mainClasses,
  membersQuery,
  schema,
  shortName,
  sourceKind,
  sourceTag,
  work,
} from "../graph.js";
import { network } from "../network.js";

const MOST_DRAWN = 24;

const says = (each, words) =>
  [each.label, each.name, ...each.synonyms].join("\n").toLowerCase().includes(words);

export function mount(root) {
  const neighbours = new Map(schema.classes.map((cls) => [cls, new Set()]));
  for (const cls of schema.classes) {
    for (const other of [...cls.parents, ...cls.properties.map((each) => each.object)].map((iri) =>
      classes.get(iri),
    )) {
      if (!other) continue;
      neighbours.get(cls).add(other);
      neighbours.get(other).add(cls);
    }
  }
  const byLinks = schema.classes.toSorted((a, b) => neighbours.get(b).size - neighbours.get(a).size);
  const search = h("input", {
    type: "search",
    "aria-label": "Search classes and properties",
    placeholder: "Search classes and properties",
    oninput: find,
  });
  const [canvas, panel, sources] = [
    h("div.scrolls.canvas"),
    h("aside.card.about"),
    h("ul.sources", { "aria-label": "Sources" }),
  ];
  const tally = h("span.detail", { role: "status" });
  let chosen = mainClasses()[0] ?? byLinks[0];
  let drawn;

  const words = () => search.value.trim().toLowerCase();

  function matching() {
    const typed = words();
    const named = byLinks.filter((cls) => says(cls, typed));
    named.sort((a, b) => (b.label.toLowerCase() === typed) - (a.label.toLowerCase() === typed));
    return new Set([...named, ...byLinks.filter((cls) => cls.properties.some((each) => says(each, typed)))]);
  }

  function find() {
    choose([...matching()][0] ?? chosen, true);
  }

  /** A large ontology is drawn in part: the chosen class, what matches, and what is around them. */
  function choose(cls, searched = false) {
    chosen = cls;
    const found = matching();
    const whole = byLinks.length <= MOST_DRAWN;
    if (!whole || !drawn) {
      const around = new Set([cls, ...(searched && words() ? [...found].slice(0, MOST_DRAWN / 2) : [])]);
      for (const each of around)
        if (around.size < MOST_DRAWN) neighbours.get(each).forEach((next) => around.add(next));
      const shown = whole ? byLinks : [...around].slice(0, MOST_DRAWN);
      const hadFocus = canvas.contains(document.activeElement);
      drawn = { ...network(shown, choose), count: shown.length };
      fill(canvas, drawn.picture);
      if (hadFocus) canvas.querySelector(".node").focus();
    }
    drawn.mark(cls, found);
    centre();
    const all = counted(byLinks.length, "class", "classes");
    tally.textContent = words()
      ? `${found.size} of ${all} match`
      : whole
        ? all
        : `${drawn.count} of ${all}; search or select for others`;
    fill(panel, about(cls, words(), choose));
  }

  /** On a narrow screen the picture scrolls sideways. */
  function centre() {
    const [shape, frame] = [canvas.querySelector("[aria-pressed=true]"), canvas].map((each) =>
      each.getBoundingClientRect(),
    );
    canvas.scrollLeft += shape.x + shape.width / 2 - (frame.x + frame.width / 2);
  }

  const legend = h("p.legend", h("span.line"), "property", h("span.line.dashed"), "subclass of");
  const picture = card(["Map", tally], search, canvas, legend);
  const empty = h("p.message", "The graph has no classes that you may see.");
  fill(
    root,
    heading("Ontology", "What the graph holds, and which source holds it."),
    sources,
    chosen ? h("div.explorer", picture, panel) : empty,
  );
  if (chosen) choose(chosen);
  return async () => {
    const health = checkHealth();
    dispatchEvent(new Event("health"));
    fill(sources, Object.entries(await health).map(sourceCard));
  };
}

function sourceCard([name, { state, cause }]) {
  const held = schema.classes.filter((cls) => cls.sources.includes(name)).length;
  return h(
    "li.card",
    h("div", sourceTag(name), h(state === "up" ? "span.badge" : "span.badge.down", state)),
    h(
      "p",
      `${sourceKind(name)} · ${counted(held, "class", "classes")}${schema.unread.includes(name) ? " read so far" : ""}`,
    ),
    cause && h("p.cause", sentence(cause)),
  );
}

function about(cls, words, choose) {
  const link = (iri) => button(".iri", classes.get(iri).label, () => choose(classes.get(iri)));
  const section = (title, items) => items.length > 0 && [h("h3", title), h("ul", items)];
  const property = (each) => {
    const values = classes.has(each.object)
      ? ["→ ", link(each.object)]
      : each.datatypes.map((x) => shortName(x).replace("xsd:", "")).join(", ");
    const name = h(
      words && says(each, words) ? "mark" : "span",
      { title: [each.name, each.comment].join("\n").trim() },
      each.label,
    );
    return h("li", name, h("span.values", values));
  };
  const incoming = schema.classes.flatMap((from) =>
    from.properties
      .filter((each) => each.object === cls.iri)
      .map((each) => h("li", link(from.iri), h("span.values", each.label))),
  );
  const kinds = schema.classes.filter((each) => each.parents.includes(cls.iri));
  return [
    h("h2", sentence(cls.label)),
    h("code", cls.name || "has no rdf:type"),
    cls.comment && h("p", cls.comment),
    h("p.tags", cls.sources.map(sourceTag)),
    button("", "Show its members", () => work.open("query", membersQuery(cls), sentence(cls.label))),
    section("Properties", (classes.get(cls.part_of) ?? cls).properties.map(property)),
    section("Linked from", incoming),
    section(
      "Subclass of",
      cls.parents.map((iri) => h("li", link(iri))),
    ),
    section(
      "Subclasses",
      kinds.map((each) => h("li", link(each.iri))),
    ),
  ];
}
