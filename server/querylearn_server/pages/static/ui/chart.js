// A chart of totals over time, drawn as steps. A pointer or the arrow keys read off the values at a time.

import { fill, h, svg } from "./dom.js";
import { compact } from "./format.js";

const MARGIN = { left: 42, right: 12, top: 14, bottom: 32 };
const TICK_SPACING = 150; // pixels
const TIE_SPACING = 3; // pixels between lines that have the same value
const COLOURS = 10;

/** Round whole values from 0 to at least `most`. */
function levels(most) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(most / 4, 1)));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit * 4 >= most);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, i) => i * step);
}

function scales({ times, series, hiddenUntil }, width) {
  const height = width < 600 ? 200 : 260;
  const [from, to] = [times[0], Math.max(hiddenUntil ?? 0, times.at(-1), times[0] + 1e-3)];
  const ticks = levels(series.flatMap((line) => line.values).reduce((a, b) => Math.max(a, b), 0));
  const x = (time) => MARGIN.left + ((time - from) / (to - from)) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => MARGIN.top + (1 - value / ticks.at(-1)) * (height - MARGIN.top - MARGIN.bottom);
  return { width, height, from, to, ticks, x, y };
}

function axes({ width, height, from, to, ticks, x, y }, timeText) {
  const level = (value) => [
    svg("path.grid", { d: `M${x(from)} ${y(value)}H${x(to)}` }),
    svg("text", { x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end" }, compact(value)),
  ];
  const parts = Math.max(1, Math.floor(width / TICK_SPACING) - 1);
  const moment = (_, i) => {
    const time = from + ((to - from) * i) / parts;
    const anchor = i === 0 ? "start" : i === parts ? "end" : "middle";
    return svg("text", { x: x(time), y: height - 6, "text-anchor": anchor }, timeText(time));
  };
  return [ticks.map(level), Array.from({ length: parts + 1 }, moment)];
}

function hiddenBand({ to, ticks, x, y }, since) {
  const [width, top] = [x(to) - x(since), y(ticks.at(-1))];
  const label = svg("text", { x: x(since) + width / 2, y: top + 20, "text-anchor": "middle" }, "frozen");
  return svg(
    "g.hidden-band",
    svg("rect", { x: x(since), y: top, width, height: y(0) - top }),
    width > 50 && label,
  );
}

/** A series keeps its colour for as long as it is shown. A newcomer takes a free one, starting from its id. */
function recolour(colours, series) {
  const ids = series.map(({ id }) => id).sort();
  for (const id of colours.keys()) if (!ids.includes(id)) colours.delete(id);
  for (const id of ids.filter((id) => !colours.has(id))) {
    const start = [...id].reduce((sum, letter) => sum + letter.codePointAt(0), 0);
    const candidates = Array.from({ length: COLOURS }, (_, i) => (start + i) % COLOURS);
    colours.set(id, candidates.find((colour) => ![...colours.values()].includes(colour)) ?? 0);
  }
}

const lineClass = (line, colours) => `series-${colours.get(line.id)}${line.dashed ? " dashed" : ""}`;

function plot(data, scale, colours) {
  const { x, y } = scale;
  function height(line, at) {
    const tied = data.series.filter(({ values }) => values[at] === line.values[at]);
    return (y(line.values[at]) + (tied.indexOf(line) - (tied.length - 1) / 2) * TIE_SPACING).toFixed(1);
  }
  function steps(line) {
    const moves = data.times.map((time, at) => `H${x(time).toFixed(1)}V${height(line, at)}`);
    const d = `M${MARGIN.left} ${height(line, 0)}${moves.join("")}`;
    return svg("path.line", { class: lineClass(line, colours), d });
  }
  const band = data.hiddenUntil && hiddenBand(scale, data.times.at(-1));
  return [band, axes(scale, data.timeText), data.series.map(steps).reverse()];
}

function legendItems({ series, valueText }, at, colours) {
  const item = (line) =>
    h(
      "li",
      h("i", { class: lineClass(line, colours) }),
      h("bdi", line.name),
      h("b", valueText(line.values[at])),
    );
  return series.map(item);
}

/**
 * `draw` takes {times, series: [{id, name, values, dashed}], timeText, valueText, hiddenUntil}.
 * With `hiddenUntil`, the lines stop at the last time and the rest is marked as frozen.
 */
export function stepChart(label) {
  const canvas = svg("svg", { role: "img", "aria-label": label, tabindex: 0 });
  const [cursor, when, legend] = [svg("path.cursor"), h("p.muted"), h("ul.legend")];
  const element = h("figure.chart", canvas, h("figcaption", when, legend));
  const colours = new Map();
  let data, scale;
  let chosen = null; // a position in `times`, or null for the latest

  function read(position) {
    const last = data.times.length - 1;
    chosen = position === null ? null : Math.max(0, Math.min(position, last));
    const time = data.times[chosen ?? last];
    cursor.setAttribute("d", chosen === null ? "" : `M${scale.x(time)} ${MARGIN.top}V${scale.y(0)}`);
    when.textContent = `At ${data.timeText(time)}`;
    fill(legend, legendItems(data, chosen ?? last, colours));
  }

  function draw(given = data) {
    data = given;
    if (!data || !element.clientWidth) return;
    recolour(colours, data.series);
    scale = scales(data, element.clientWidth);
    canvas.setAttribute("viewBox", `0 0 ${scale.width} ${scale.height}`);
    fill(canvas, plot(data, scale, colours), cursor);
    read(chosen);
  }

  canvas.addEventListener("pointermove", (event) => {
    const across = event.clientX - canvas.getBoundingClientRect().left;
    if (scale) read(data.times.findLastIndex((time) => scale.x(time) <= across));
  });
  canvas.addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (step) read((chosen ?? data.times.length - 1) + step);
  });
  for (const leaving of ["pointerleave", "blur"]) canvas.addEventListener(leaving, () => scale && read(null));
  new ResizeObserver(() => requestAnimationFrame(() => draw())).observe(element);
  return { element, draw };
}
