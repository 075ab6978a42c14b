// A word cloud: the heaviest word in the middle, and each of the others at the first free place on a spiral.

import { svg, textWidth } from "./dom.js";

const WIDTH = 340;
const HEIGHT = 190;
const MOST_WORDS = 24;
const [SMALLEST, LARGEST] = [11, 32];

function freePlace(width, height, placed, turn) {
  for (let step = 0; step < 1500; step++) {
    const angle = turn + step * 0.35;
    const box = { x: step * 0.13 * Math.cos(angle), y: step * 0.075 * Math.sin(angle), width, height };
    const inside = Math.abs(box.x) + width / 2 < WIDTH / 2 && Math.abs(box.y) + height / 2 < HEIGHT / 2;
    const meets = (other) =>
      Math.abs(other.x - box.x) < (other.width + width) / 2 &&
      Math.abs(other.y - box.y) < (other.height + height) / 2;
    if (inside && !placed.some(meets)) return box;
  }
  return null;
}

export function cloud(given, label) {
  const words = given.slice(0, MOST_WORDS);
  const placed = [];
  const texts = words.map(({ word, weight }, rank) => {
    const share = weight / words[0].weight;
    const boldness = share > 0.6 ? 650 : 500;
    const size = Math.min(
      SMALLEST + (LARGEST - SMALLEST) * share ** 1.3,
      (WIDTH - 20) / textWidth(word, 1, boldness),
    );
    const box = freePlace(textWidth(word, size, boldness) + 8, size * 1.1, placed, rank * 2.4);
    if (!box) return null;
    placed.push(box);
    const look = { "font-size": size, "font-weight": boldness, opacity: 0.75 + share / 4 };
    return svg("text", { x: box.x, y: box.y + size * 0.32, ...look }, word);
  });
  const viewBox = `${-WIDTH / 2} ${-HEIGHT / 2} ${WIDTH} ${HEIGHT}`;
  return svg(
    "svg.cloud",
    { viewBox, role: "img", "aria-label": `${label}: ${words.map((each) => each.word).join(", ")}` },
    texts,
  );
}
