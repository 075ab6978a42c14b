// Read-only SPARQL, Turtle, SQL, Cypher and pipelines, in colour.

import { h } from "./dom.js";

const MOST_COLOURED = 50_000;
const TOKENS = new RegExp(
  [
    /(?<name><[^\s<>"]*>|"[^"\n]*"(?=:)|(?<![\w?$."`])(?:[A-Za-z][\w-]*)?:\w[\w.-]*(?<!\.))/,
    /(?<string>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')/,
    /(?<variable>[?$]\w+)/,
    /(?<keyword>\b[A-Z][A-Z_]+\b|@prefix)/,
    /(?<number>\b\d+(?:\.\d+)?\b)/,
  ]
    .map((part) => part.source)
    .join("|"),
  "g",
);
const CLAUSES =
  /"[^"]*"|'[^']*'|`[^`]*`|[()]| (?=(?:FROM|WHERE|(?:LEFT |CROSS )?JOIN|GROUP BY|ORDER BY|HAVING|LIMIT|UNION|RETURN|WITH) )(?<!LEFT |CROSS |DISTINCT |STARTS |ENDS )/g;

export function code(text) {
  const parts = [];
  let end = 0;
  for (const match of text.slice(0, MOST_COLOURED).matchAll(TOKENS)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    parts.push(text.slice(end, match.index), h(`span.${kind}`, match[0]));
    end = match.index + match[0].length;
  }
  return h("pre.code", { tabindex: 0 }, parts, text.slice(end));
}

/** A generated query comes as one line. This gives each clause, or each stage of a pipeline, its own. */
export function laidOut(text) {
  if (text.includes("\n")) return text;
  const stages = /(?<=\}), ?(?=\{"\$(?:match|project|group|sort|limit|skip|unwind|lookup|addFields|set)")/g;
  let depth = 0;
  const broken = (found) => {
    depth += (found === "(") - (found === ")");
    return found === " " ? `\n${"  ".repeat(Math.max(0, depth))}` : found;
  };
  return text.replace(CLAUSES, broken).replace(stages, ",\n");
}
