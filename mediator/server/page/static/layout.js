// Places boxes so that the distances between them follow the links. The same graph always looks the same.

const UNIT = { x: 195, y: 135 };
const ROUNDS = 40;
const TRIES = 24;
const GAP = { x: 26, y: 26 };

/** Gives each node, which has a `width` and a `height`, its centre `x` and `y`. Edges are `{from, to}`. */
export function layOut(nodes, edges) {
  const links = edges
    .map(({ from, to }) => [nodes.indexOf(from), nodes.indexOf(to)])
    .filter(([a, b]) => a !== b);
  const pairs = distances(nodes.length, links);
  let seed = 1;
  const random = () => (seed = (seed * 16807) % 2147483647) / 2147483647;
  let best;
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const points = relaxed(
      nodes.map(() => ({ x: random(), y: random() })),
      pairs,
      random,
    );
    const boxes = separated(widened(points).map((point, at) => ({ ...nodes[at], ...point })));
    const faults = clutter(boxes, links);
    if (!best || faults < best.faults) best = { boxes, faults };
  }
  nodes.forEach((node, at) => Object.assign(node, { x: best.boxes[at].x, y: best.boxes[at].y }));
}

/** `[a, b, steps]` for every pair. Those with no path between them are kept fairly near. */
function distances(count, links) {
  const steps = Array.from({ length: count }, () => Array(count).fill(Infinity));
  const degree = (node) => links.filter((link) => link.includes(node)).length;
  for (const [a, b] of links) steps[a][b] = steps[b][a] = 0.8 + 0.04 * Math.min(degree(a) + degree(b), 20);
  for (const via of steps.keys())
    for (const a of steps.keys())
      for (const b of steps.keys()) steps[a][b] = Math.min(steps[a][b], steps[a][via] + steps[via][b]);
  const apart = Math.max(1, Math.sqrt(count) / 2);
  return steps.flatMap((row, a) =>
    row.slice(0, a).map((length, b) => [a, b, length === Infinity ? apart : length]),
  );
}

/** Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018). */
function relaxed(points, pairs, random) {
  for (let round = 0; round < ROUNDS; round++) {
    const rate = 20 * 0.002 ** (round / ROUNDS);
    for (let left = pairs.length; left > 0; left--) {
      const drawn = Math.floor(random() * left);
      [pairs[drawn], pairs[left - 1]] = [pairs[left - 1], pairs[drawn]];
      const [a, b, wanted] = pairs[left - 1];
      const [dx, dy] = [points[a].x - points[b].x, points[a].y - points[b].y];
      const length = Math.hypot(dx, dy) || 1e-6;
      const pull = (Math.min(1, rate / wanted ** 2) * (length - wanted)) / (2 * length);
      points[a].x -= pull * dx;
      points[a].y -= pull * dy;
      points[b].x += pull * dx;
      points[b].y += pull * dy;
    }
  }
  return points;
}

/** In pixels, and turned so that the long side lies across, a little aslant to keep labels off each other. */
function widened(points) {
  const mean = (value) => points.reduce((sum, point) => sum + value(point), 0) / points.length;
  const [x, y] = [mean((p) => p.x), mean((p) => p.y)];
  const angle =
    Math.atan2(
      2 * mean((p) => (p.x - x) * (p.y - y)),
      mean((p) => (p.x - x) ** 2 - (p.y - y) ** 2),
    ) /
      2 +
    0.9;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map((p) => ({ x: (p.x * cos + p.y * sin) * UNIT.x, y: (p.y * cos - p.x * sin) * UNIT.y }));
}

function separated(boxes) {
  for (let round = 0, moved = true; moved && round < 100; round++) {
    moved = false;
    for (const [at, a] of boxes.entries()) {
      for (const b of boxes.slice(0, at)) {
        const across = (a.width + b.width) / 2 + GAP.x - Math.abs(a.x - b.x);
        const down = (a.height + b.height) / 2 + GAP.y - Math.abs(a.y - b.y);
        if (across < 1 || down < 1) continue;
        const axis = across < down ? "x" : "y";
        const shift = (Math.min(across, down) / 2) * (a[axis] < b[axis] ? -1 : 1);
        a[axis] += shift;
        b[axis] -= shift;
        moved = true;
      }
    }
  }
  return boxes;
}

/** Crossings, and lines whose middles, where the labels go, lie on a box or on each other. */
function clutter(boxes, links) {
  const side = (a, b, c) => Math.sign((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x));
  const near = (a, b, width, height) => Math.abs(a.x - b.x) < width && Math.abs(a.y - b.y) < height;
  const lines = links.map(([from, to]) => {
    const [a, b] = [boxes[from], boxes[to]];
    return { a, b, x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
  });
  let faults = 0;
  for (const [at, line] of lines.entries()) {
    const { a, b } = line;
    faults += 2 * boxes.filter((box) => near(box, line, box.width / 2 + 30, box.height / 2 + 8)).length;
    for (const other of lines.slice(0, at)) {
      faults +=
        side(a, b, other.a) * side(a, b, other.b) < 0 &&
        side(other.a, other.b, a) * side(other.a, other.b, b) < 0;
      faults += near(line, other, 70, 16);
    }
  }
  return faults;
}
