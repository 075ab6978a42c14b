// A plan's picture. Rows flow from the sources on the left to the result on the right.

import { clipped, counted, duration, pressable, svg } from "./dom.js";
import { sourceColour, sourceKind } from "./graph.js";

const WIDTH = 212;
const HEIGHT = 78;
const COLUMN = 284;
const ROW = 92;
const MARGIN = 16;

/** A step's totals over its statements. `text` tells its rows. */
export function measured(step) {
  const sum = (name) => step.statements.reduce((total, statement) => total + statement[name], 0);
  if (step.kind === "source" && !step.statements.length) return { text: "not needed" };
  if (step.statements[0]?.seconds != null)
    return { text: counted(sum("rows"), "row"), keys: sum("keys"), seconds: sum("seconds") };
  const text =
    step.rows === null ? "" : `${step.kind === "source" ? "about " : ""}${counted(step.rows, "row")}`;
  return { text, seconds: step.seconds };
}

function wording(step) {
  switch (step.kind) {
    case "source":
      return [step.source, [sourceKind(step.source), step.tables.join(", ")].filter(Boolean).join(" · ")];
    case "local":
    case "trino":
      return [step.title, `combines ${counted(step.steps.length, "input")}`];
    case "values":
      return ["VALUES", "from the query"];
    case "result":
      return ["Result", ""];
    default:
      return step.title.startsWith("Union")
        ? ["Union", counted(step.steps.length, "part")]
        : ["Attempt", step.title];
  }
}

/** Each leaf has a row of its own, so no line passes behind a box. */
function arrange(steps) {
  const nodes = [];
  const edges = [];
  let row = 0;

  function place(step) {
    const inputs = [];
    for (const inner of step.steps.filter((each) => each.kind !== "note")) {
      const node = place(inner);
      for (const provider of inputs.filter((each) => inner.keys_of.includes(each.step.input))) {
        node.column = Math.max(node.column, provider.column + 1);
        edges.push({ from: provider, to: node, keys: true });
      }
      inputs.push(node);
    }
    const column = Math.max(-1, ...inputs.map((input) => input.column)) + 1;
    const node = { step, column, row: inputs.length ? (inputs[0].row + inputs.at(-1).row) / 2 : row++ };
    edges.push(...inputs.map((from) => ({ from, to: node })));
    nodes.push(node);
    return node;
  }

  const result = steps.find((step) => step.kind === "result");
  const last = place({
    kind: "result",
    statements: [],
    rows: null,
    ...result,
    steps: steps.filter((step) => step !== result),
  });
  for (const node of nodes)
    Object.assign(node, { x: MARGIN + node.column * COLUMN, y: MARGIN + node.row * ROW });
  return { nodes, edges, width: last.x + WIDTH + MARGIN, height: 2 * MARGIN + (row - 1) * ROW + HEIGHT };
}

function line({ from, to, keys }) {
  const [x1, y1] = [from.x + WIDTH, from.y + HEIGHT / 2 + (keys ? 14 : 0)];
  const [x2, y2] = [to.x - 1, to.y + HEIGHT / 2];
  const bend = to.x - (COLUMN - WIDTH);
  const middle = (bend + x2) / 2;
  const d = `M${x1} ${y1}H${bend}C${middle} ${y1} ${middle} ${y2} ${x2 - 6} ${y2}H${x2}`;
  const style = from.step.source ? { "--own": sourceColour(from.step.source) } : {};
  const label = keys && svg("text.edge-label", { x: x2 - 40, y: y2 + 16 }, "keys");
  return [svg(keys ? "path.edge.dashed" : "path.edge", { d, style }), label];
}

function box({ step, x, y }, longest, reveal) {
  const [title, detail] = wording(step);
  const { text, seconds } = measured(step);
  const figures = [text || (step.keys_of?.length && "looked up by key"), seconds && duration(seconds)]
    .filter(Boolean)
    .join(" · ");
  const lines = [detail && svg("text.soft", clipped(detail, 30)), figures && svg("text", figures)].filter(
    Boolean,
  );
  const top = HEIGHT / 2 + 3 - 8.5 * lines.length;
  lines.forEach((each, at) => each.setAttribute("transform", `translate(14 ${top + 17 * (at + 1)})`));
  const attributes = {
    transform: `translate(${x} ${y})`,
    style: {
      "--own": step.source
        ? sourceColour(step.source)
        : step.kind === "result"
          ? "var(--accent)"
          : "var(--faint)",
    },
    ...(step.statements.length && pressable(`${title}: show its query`, () => reveal(step))),
  };
  return svg(
    "g.node",
    attributes,
    svg("title", step.title ?? title),
    svg("rect.shape", { width: WIDTH, height: HEIGHT, rx: 10 }),
    svg("text.name", { x: 14, y: top }, clipped(title, 20)),
    step.input && svg("text.soft", { x: WIDTH - 12, y: top, "text-anchor": "end" }, step.input),
    lines,
    step.source &&
      seconds > 0 &&
      svg("rect.share", {
        x: 14,
        y: HEIGHT - 10,
        height: 3,
        rx: 1.5,
        width: ((WIDTH - 28) * seconds) / longest,
      }),
  );
}

export function flow(steps, reveal) {
  const { nodes, edges, width, height } = arrange(steps);
  const longest = Math.max(...nodes.map(({ step }) => measured(step).seconds || 0));
  const style = { "max-width": `${width}px`, "min-width": `${width * 0.75}px` };
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "The plan", style };
  return svg(
    "svg.picture",
    attributes,
    edges.map(line),
    nodes.map((node) => box(node, longest, reveal)),
  );
}
