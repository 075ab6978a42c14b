// A picture of classes and the links between them.

import { clipped, pressable, svg, textWidth } from "./dom.js";
import { sourceColour } from "./graph.js";
import { layOut } from "./layout.js";

const HEIGHT = 36;
const MARGIN = 44;
const DOT = 13;
const MOST_DOTS = 4;
const MOST_LABELLED = 24;

function nodeOf(cls) {
  const label = clipped(cls.label, 26);
  const dots = cls.sources.slice(0, MOST_DOTS);
  return { cls, label, dots, width: textWidth(label, 14, 600) + 32 + DOT * dots.length, height: HEIGHT };
}

/** One edge for each ordered pair of classes, and one for each superclass. */
function edgesOf(nodes) {
  const byIri = new Map(nodes.map((node) => [node.cls.iri, node]));
  return nodes.flatMap((from) => {
    const linked = Map.groupBy(
      from.cls.properties.filter((each) => byIri.has(each.object)),
      (each) => each.object,
    );
    const links = [...linked].map(([iri, properties]) => ({
      from,
      to: byIri.get(iri),
      labels: properties.map((each) => each.label),
    }));
    return [
      ...links,
      ...from.cls.parents.filter((iri) => byIri.has(iri)).map((iri) => ({ from, to: byIri.get(iri) })),
    ];
  });
}

/** Where a line towards `point` leaves the node's box. */
function rim(node, point) {
  const [dx, dy] = [point.x - node.x, point.y - node.y];
  const part = Math.min((node.width / 2 + 2) / Math.abs(dx), (node.height / 2 + 3) / Math.abs(dy));
  return { x: node.x + dx * part, y: node.y + dy * part };
}

function curve({ from, to }, isTwin) {
  if (from === to) {
    const top = from.y - HEIGHT / 2 - 2;
    return { d: `M${from.x - 14} ${top}c-10 -28 38 -28 28 0`, x: from.x, y: top - 30 };
  }
  const bow = isTwin ? 40 / Math.hypot(to.x - from.x, to.y - from.y) : 0;
  const bend = {
    x: (from.x + to.x) / 2 + (to.y - from.y) * bow,
    y: (from.y + to.y) / 2 - (to.x - from.x) * bow,
  };
  const [a, b] = [rim(from, bend), rim(to, bend)];
  const middle = (axis) => (isTwin ? (a[axis] + 2 * bend[axis] + b[axis]) / 4 : (a[axis] + b[axis]) / 2);
  return { d: `M${a.x} ${a.y}Q${bend.x} ${bend.y} ${b.x} ${b.y}`, x: middle("x"), y: middle("y") };
}

function drawEdge(edge, edges) {
  const { d, x, y } = curve(
    edge,
    edges.some((other) => other.from === edge.to && other.to === edge.from),
  );
  if (!edge.labels) return svg("g.link", svg("path.edge.dashed", { d, "marker-end": "url(#kind-of)" }));
  const more = edge.labels.length > 1 ? ` +${edge.labels.length - 1}` : "";
  const label = svg("text.edge-label", { x, y: y + 4 }, clipped(edge.labels[0], 22) + more);
  return svg(
    "g.link",
    svg("title", edge.labels.join(", ")),
    svg("path.edge", { d, "marker-end": "url(#link-to)" }),
    label,
  );
}

function drawNode({ cls, label, dots, x, y, width }, choose) {
  const attributes = {
    transform: `translate(${x - width / 2} ${y - HEIGHT / 2})`,
    style: { "--own": dots.length === 1 ? sourceColour(dots[0]) : "var(--faint)" },
    ...pressable(cls.label, () => choose(cls)),
  };
  return svg(
    "g.node",
    attributes,
    svg("title", `${cls.name || cls.label}, in ${cls.sources.join(", ")}`),
    svg("rect.shape", { width, height: HEIGHT, rx: HEIGHT / 2 }),
    dots.map((source, at) =>
      svg("circle", { cx: 18 + DOT * at, cy: HEIGHT / 2, r: 4.5, style: { fill: sourceColour(source) } }),
    ),
    svg("text.name", { x: 17 + DOT * dots.length, y: HEIGHT / 2 + 5 }, label),
  );
}

function marker(id, d) {
  const size = { markerWidth: 11, markerHeight: 11, markerUnits: "userSpaceOnUse" };
  return svg(
    "marker",
    { id, viewBox: "0 0 10 10", refX: 9, refY: 5, orient: "auto", ...size },
    svg("path", { d }),
  );
}

/** Gives the picture, and `mark(chosen, matching)`, which picks out a class and dims those that don't match. */
export function network(shown, choose) {
  const nodes = shown.map(nodeOf);
  const edges = edgesOf(nodes);
  layOut(nodes, edges);
  const reach = (axis, size, sign) =>
    Math.max(...nodes.map((node) => sign * node[axis] + node[size] / 2)) + MARGIN;
  const [left, top] = [-reach("x", "width", -1), -reach("y", "height", -1)];
  const [width, height] = [reach("x", "width", 1) - left, reach("y", "height", 1) - top];
  const lines = edges.map((edge) => drawEdge(edge, edges));
  const shapes = nodes.map((node) => drawNode(node, choose));
  // A dense picture names only the links of the class that is pointed at.
  shapes.forEach((shape, place) => {
    const point = (on) => () =>
      edges.forEach(({ from, to }, at) =>
        lines[at].classList.toggle("pointed", on && [from, to].includes(nodes[place])),
      );
    for (const event of ["pointerenter", "focus"]) shape.addEventListener(event, point(true));
    for (const event of ["pointerleave", "blur"]) shape.addEventListener(event, point(false));
  });
  const style = { "max-width": `${width}px`, "min-width": `${width * 0.66}px` };
  const attributes = {
    viewBox: `${left} ${top} ${width} ${height}`,
    role: "group",
    "aria-label": "Classes and links",
    style,
  };
  const markers = svg("defs", marker("link-to", "M1 1.5 9 5 1 8.5z"), marker("kind-of", "M1 1 9 5 1 9z"));
  const picture = svg(
    edges.length > MOST_LABELLED ? "svg.picture.dense" : "svg.picture",
    attributes,
    markers,
    lines,
    shapes,
  );

  function mark(chosen, matching) {
    nodes.forEach(({ cls }, at) => {
      shapes[at].setAttribute("aria-pressed", cls === chosen);
      shapes[at].classList.toggle("dim", !matching.has(cls));
    });
    edges.forEach(({ from, to }, at) => {
      lines[at].classList.toggle("chosen", from.cls === chosen || to.cls === chosen);
      lines[at].classList.toggle("dim", !matching.has(from.cls) && !matching.has(to.cls));
    });
  }

  return { picture, mark };
}
