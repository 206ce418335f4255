// Return and drawdown by round, for one episode or two, with each failing round marked.

const MARGIN = { left: 56, right: 14, top: 32, bottom: 26 };

function ticks(low, high, wanted) {
  const rough = (high - low) / wanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => each >= rough);
  const first = Math.floor(low / step);
  return { step, values: Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, at) => (first + at) * step) };
}

// A dot for the first candidate and a ring for the second, so that both show where their curves coincide.
const failureMark = (at, cx, cy, ...children) => svg("circle", { class: `failure-${at}`, cx, cy, r: at ? 6 : 3.5 }, children);

function panel(title, drawn, read, height, { marks = false } = {}) {
  const width = Math.min(document.querySelector("main").clientWidth, 1400);
  const series = drawn.map((episode) => episode.points.filter((point) => point.gain !== null));
  const values = series.flat().map(read);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const levels = ticks(high - low < 0.001 ? low - 0.001 : low, high, height / 60);
  const [bottom, top] = [levels.values[0], levels.values.at(-1)];
  const last = Math.max(2, ...drawn.map((episode) => episode.rounds));
  const x = (round) => MARGIN.left + ((round - 1) / (last - 1)) * (width - MARGIN.left - MARGIN.right);
  const y = (value) => MARGIN.top + ((top - value) / (top - bottom)) * (height - MARGIN.top - MARGIN.bottom);
  const digits = Math.max(0, -Math.floor(Math.log10(100 * levels.step) + 1e-9));
  const rounds = ticks(0, last, Math.min(last, width / 110)).values.filter((each) => each > 1 && each <= last);

  const mark = (at, point) => {
    const episode = drawn[at];
    const words = `${episode.cell.candidate}, round ${point.round}: ${counted(point.failures, "failure")}`;
    const dot = failureMark(at, x(point.round), y(read(point)), svg("title", {}, words));
    // The table below the chart has the same links, so the keyboard need not walk through these.
    const href = `#round/${episode.id}/${point.round}`;
    return hasExhibit(episode, point.round) ? svg("a", { href, tabindex: -1 }, dot) : dot;
  };
  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${title} by round` },
    svg("text", { class: "title", x: 0, y: 12 }, title),
    levels.values.map((value) => [
      svg("line", { class: value ? "rule" : "zero", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value) }),
      svg("text", { class: "level", x: MARGIN.left - 8, y: y(value) + 4 }, percent(value, digits)),
    ]),
    [1, ...rounds].map((round) => svg("text", { class: "round", x: x(round), y: height - 6 }, number(round))),
    series.map((points, at) =>
      svg("polyline", { class: `series-${at}`, points: points.map((each) => `${x(each.round)},${y(read(each))}`).join(" ") }),
    ),
    marks && series.map((points, at) => points.filter((each) => each.failures).map((each) => mark(at, each))),
  );
}

function curves(drawn) {
  if (!drawn.some((episode) => episode.points.some((point) => point.gain !== null))) {
    return note("There is no curve: the account's equity was not recorded as a path.");
  }
  const thinned = drawn.filter((episode) => episode.points.length < episode.rounds);
  return html(
    "figure",
    {},
    html(
      "figcaption",
      {},
      drawn.map((episode, at) =>
        html("span", { class: `key series-${at}` }, episode.cell.candidate, svg("svg", {}, failureMark(at, 7, 7)), "failure"),
      ),
    ),
    panel("Equity, as return since the start", drawn, (point) => point.gain, 260, { marks: true }),
    panel("Drawdown", drawn, (point) => -point.drawdown, 150),
    thinned.map((episode) =>
      note(
        `${episode.cell.candidate}: ${number(episode.points.length)} of ${counted(episode.rounds, "round")} are drawn. `,
        "Each stretch keeps its high, its low, its deepest drawdown and its first failure.",
      ),
    ),
  );
}
