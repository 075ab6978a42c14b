// Loads YASGUI, and teaches its editor this ontology's names.

import { h } from "./dom.js";
import { schema, shortName } from "./graph.js";

const MOST_HINTS = 100;

function loaded(element) {
  return new Promise((resolve, reject) => {
    element.addEventListener("load", resolve);
    element.addEventListener("error", () => reject(new Error("The editor could not be loaded.")));
    document.head.append(element);
  });
}

const sheet = (href) => h("link", { rel: "stylesheet", href });
const files = [
  sheet("page/yasgui/yasgui.min.css"),
  sheet("page/styles/editor.css"),
  h("script", { src: "page/yasgui/yasgui.min.js" }),
];
await Promise.all(files.map(loaded));

export const { Yasgui } = window;
export const { Yasqe } = Yasgui;
Yasqe.defaults.requestConfig.endpoint = Yasgui.defaults.requestConfig.endpoint = new URL(
  "sparql",
  location,
).href;

/** YASGUI's own completers ask a public catalogue. These match any part of a local name. */
function completeNames(name, iris) {
  Yasqe.forkAutocompleter(name, {
    name,
    autoShow: true,
    preProcessToken: undefined,
    postProcessSuggestion: undefined,
    get(editor, token) {
      const prefixes = { ...schema.prefixes, ...editor.getPrefixesFromQuery() };
      const typed = token.string.trim().toLowerCase();
      if (typed === "a") return [];
      const names = iris.map((iri) => (typed.startsWith("<") ? `<${iri}>` : shortName(iri, prefixes)));
      const [, prefix = "", part] = typed.match(/^([^:]*:)?(.*)/);
      const starts = (each) => each.toLowerCase().startsWith(typed);
      const holds = (each) =>
        each.toLowerCase().startsWith(prefix) && each.toLowerCase().includes(part, prefix.length);
      return [...new Set([...names.filter(starts), ...names.filter(holds)])].slice(0, MOST_HINTS);
    },
  });
}

completeNames(
  "class",
  schema.classes
    .filter((each) => each.name)
    .map((each) => each.iri)
    .sort(),
);
completeNames("property", schema.properties);
Yasqe.forkAutocompleter("prefixes", {
  name: "prefixes",
  persistenceId: null,
  get: () => Object.entries(schema.prefixes).map(([prefix, namespace]) => `${prefix}: <${namespace}>`),
});

export const settings = {
  persistenceId: null,
  consumeShareLink: null,
  createShareableLink: null,
  showQueryButton: false,
  screenReaderLabel: "SPARQL query",
};

export function keysHint() {
  const keys = { "Ctrl+Enter": "run", "Ctrl+Space": "complete", Esc: "leave the editor" };
  return h(
    "span.keys",
    Object.entries(keys).map(([key, effect]) => h("span", h("kbd", key), ` ${effect}`)),
  );
}

/** Ctrl+Enter runs `action`. Esc moves on to `next`, since Tab indents. */
export function bind(editor, action, next) {
  editor.addKeyMap({ "Ctrl-Enter": action, "Cmd-Enter": action, Esc: () => next.focus() });
}
