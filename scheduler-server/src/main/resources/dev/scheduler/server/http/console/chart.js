// Line charts over time, as SVG.
import { h } from "./dom.js";

const [WIDTH, HEIGHT, LEFT, TOP, BOTTOM] = [400, 150, 52, 8, 20];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.flat(2));
  return element;
}

/** The least round number that is not below a value, and halves to another. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 4, 6, 10].find((step) => step * power >= value);
}

/** A card with a headline figure and some lines, each with a name, a colour and a function of a sample. */
export function chart(title, figure, samples, lines, format) {
  const times = samples.map((sample) => Date.parse(sample.at));
  const end = times.at(-1) ?? Date.now();
  const start = Math.min(times[0] ?? end, end - 60000);
  const top = roundUp(Math.max(2, ...lines.flatMap((line) => samples.map(line.value))));
  const x = (ms) => LEFT + ((WIDTH - LEFT) * (ms - start)) / (end - start);
  const y = (value) => HEIGHT - BOTTOM - ((HEIGHT - BOTTOM - TOP) * value) / top;
  const clock = (ms) => `${new Date(ms).toISOString().slice(11, 19)}Z`;
  const draw = ({ colour, value }) => {
    const points = samples.map((sample, at) => `${x(times[at])},${y(value(sample))}`).join(" ");
    const area = `${x(times[0])},${y(0)} ${points} ${x(end)},${y(0)}`;
    return svg("g", { class: colour }, svg("polygon", { points: area }), svg("polyline", { points }));
  };
  return h("section.card",
    h("div.row", h("h2", title), h("span.end"), lines.map((line) => h(`span.key.${line.colour}`, line.name))),
    h("div.figure", figure),
    svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} over time` },
      [0, top / 2, top].map((value) => [
        svg("line", { x1: LEFT, x2: WIDTH, y1: y(value), y2: y(value) }),
        svg("text", { x: LEFT - 6, y: y(value) + 4, "text-anchor": "end" }, format(value)),
      ]),
      svg("text", { x: LEFT, y: HEIGHT - 3 }, clock(start)),
      svg("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, clock(end)),
      samples.length ? lines.toReversed().map(draw) : []));
}
