// What all views know of the graph: its schema, its sources, and the query at hand.

import { json } from "./api.js";
import { h } from "./dom.js";

const COLOURS = 8;
const KINDS = {
  postgresql: "PostgreSQL",
  mysql: "MySQL",
  mongodb: "MongoDB",
  neo4j: "Neo4j",
  sqlite: "SQLite",
  duckdb: "DuckDB",
  trino: "Trino",
  sparql: "SPARQL endpoint",
  rdf: "RDF file",
  folder: "Files",
};

export let schema;
export let classes;

export function setSchema(read) {
  schema = read;
  classes = new Map(read.classes.map((each) => [each.iri, each]));
}

export function sourceColour(name) {
  const place = Object.keys(schema.sources).indexOf(name);
  return place < 0 ? "var(--faint)" : `var(--colour-${place % COLOURS})`;
}

export function sourceKind(name) {
  return KINDS[schema.sources[name]] ?? schema.sources[name] ?? "";
}

export function sourceTag(name) {
  return h("span.source", { style: { "--own": sourceColour(name) } }, name);
}

let probe;

/** Each source's `state` and `cause`. All who ask at once share a request. */
export function checkHealth() {
  const unreachable = { state: "unknown", cause: "The server can't be reached." };
  probe ??= json("health")
    .then(
      (health) => health.sources,
      () => ({}),
    )
    .then((states) =>
      Object.fromEntries(Object.keys(schema.sources).map((x) => [x, states[x] ?? unreachable])),
    )
    .finally(() => (probe = null));
  return probe;
}

export function shortName(iri, prefixes = schema.prefixes) {
  for (const [prefix, namespace] of Object.entries(prefixes)) {
    const local = iri.startsWith(namespace) && iri.slice(namespace.length);
    if (local && /^\w([\w.-]*[\w-])?$/.test(local)) return `${prefix}:${local}`;
  }
  return `<${iri}>`;
}

/** The query, after the declarations of the prefixes that it uses. */
export function declared(query) {
  const used = new Set([...query.matchAll(/(?:^|[\s(])([\w-]*):\w/g)].map((match) => match[1]));
  const known = Object.entries(schema.prefixes).filter(([prefix]) => used.has(prefix));
  return known.map(([prefix, namespace]) => `PREFIX ${prefix}: <${namespace}>\n`).join("") + query;
}

export function membersQuery(cls) {
  const own = (classes.get(cls.part_of) ?? cls).properties.filter((each) => !each.many).slice(0, 5);
  const taken = new Set();
  const variable = (label) => {
    const words = label.toLowerCase().match(/[a-z][a-z0-9]*/g) ?? ["x"];
    let name = `?${words.join("_")}`;
    while (taken.has(name)) name += "_";
    taken.add(name);
    return name;
  };
  const subject = variable(cls.label);
  const [lines, optional] = [[], []];
  for (const each of own) {
    const far = classes.get(each.object);
    const value = variable(far?.label ?? each.label);
    const pattern = `${subject} ${each.name} ${value}`;
    const name =
      !each.optional && far?.properties.find((x) => /(name|label|title)$/.test(x.label) && !x.many);
    if (each.optional) optional.push(`OPTIONAL { ${pattern} }`);
    else lines.push(`${pattern} .`);
    if (name) optional.push(`OPTIONAL { ${value} ${name.name} ${variable(`${value} ${name.label}`)} }`);
  }
  if (cls.name) lines.unshift(`${subject} a ${cls.name} .`);
  return declared(`SELECT * WHERE {\n  ${[...lines, ...optional].join("\n  ")}\n}\nLIMIT 100\n`);
}

/** The classes that have members of their own, the most telling first. */
export function mainClasses() {
  const parents = new Set(schema.classes.filter((each) => !each.part_of).flatMap((each) => each.parents));
  const own = schema.classes.filter((each) => each.properties.length && !parents.has(each.iri));
  return own.sort((a, b) => b.properties.length - a.properties.length);
}

export const work = {
  last: null,
  handed: null,
  /** The query that was last run, or else one that shows some data, from two sources if it can. */
  current() {
    const isElsewhere = (cls) => (each) =>
      !each.many && classes.get(each.object)?.sources.some((x) => !cls.sources.includes(x));
    const first = mainClasses().find((cls) => cls.properties.some(isElsewhere(cls))) ?? mainClasses()[0];
    return this.last ?? (first ? membersQuery(first) : "SELECT * WHERE {\n  ?s ?p ?o\n}\nLIMIT 100\n");
  },
  open(view, query, name) {
    this.handed = { query, name };
    if (location.hash === `#${view}`) dispatchEvent(new Event("hashchange"));
    else location.hash = view;
  },
  take() {
    const handed = this.handed;
    this.handed = null;
    return handed;
  },
};
