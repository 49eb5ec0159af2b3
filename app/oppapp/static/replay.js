// Plays a saved run: export/replay/page.py writes the page and describes the film. It needs reel.js.
const MOST_UNPACKED = 3; // reels, of some megabytes each
const LEAST_FRAME_MS = 40; // faster play skips steps

async function startReplay(embed) {
  const film = JSON.parse(document.getElementById("film").textContent);
  const control = (label) => document.querySelector(`[aria-label="${label}"]`);
  const steps = film.reels.flatMap(([own]) => own), timeline = control("Timeline"), play = document.getElementById("play");
  const unpacked = new Map(), shown = new Map(), charts = Object.entries(film.charts);
  let place = steps.indexOf(film.step), rule = film.rule, ruleShown = null, playing = null, drawing = 0;

  for (const [name, chart] of charts) chart.document = [...(await embed(chart.item, document.getElementById(name)))][0].model.document;

  function reelOf(step) {
    const found = film.reels.find(([own]) => own.includes(step)), reel = unpacked.get(found) ?? unpackReel(found[1]);
    unpacked.delete(found);
    unpacked.set(found, reel);
    if (unpacked.size > MOST_UNPACKED) unpacked.delete(unpacked.keys().next().value);
    return reel;
  }

  async function draw() {
    const ticket = ++drawing, step = steps[place], reel = await reelOf(step);
    if (ticket !== drawing) return;
    const frames = Object.entries(film.views).map(([view, choices]) => [view, step, ...choices.map((each) => film.chosen[each])].join(" "));
    const parts = new Map([`bar ${step}`, ...frames].flatMap((frame) => [...reel(frame)]));
    const changed = changedParts(shown, parts);
    for (const part of parts.keys()) {
      const ofRules = /\/(line|area)$/.test(part) && parts.has(part.replace(/\w+$/, "targets"));
      if (ofRules && (rule !== ruleShown || changed.has(part))) changed.set(part, emphasised(parts.get(part), film, rule, parts.get(part.replace(/\w+$/, "targets"))));
      if (part.endsWith("/rings")) changed.set(part, ringed(parts.get(part), parts.get("members"), film, rule));
    }
    for (const [, chart] of charts) patchModels(chart.document, chart.places, changed);
    for (const box of document.querySelectorAll("[data-part]")) showText(box, changed.get(box.dataset.part), rule, step, rule !== ruleShown);
    for (const menu of document.querySelectorAll("[data-choice]")) menu.selectedIndex = film.chosen[menu.dataset.choice];
    [timeline.value, ruleShown] = [place, rule];
  }

  function pause() {
    [playing, play.textContent] = [null, "Play"];
  }

  function goTo(wanted) {
    pause();
    place = Math.min(Math.max(wanted, 0), steps.length - 1);
    draw();
  }

  async function playOn() {
    const turn = (playing = {});
    play.textContent = "Pause";
    if (place === steps.length - 1) place = -1;
    while (playing === turn && place < steps.length - 1) {
      let stay = 0;
      while (stay < LEAST_FRAME_MS && place < steps.length - 1) stay += (1000 * film.seconds[steps[++place]]) / control("Speed").value;
      await Promise.all([draw(), new Promise((done) => setTimeout(done, stay)), new Promise(requestAnimationFrame)]);
    }
    if (playing === turn) pause();
  }

  // A step that the file does not hold is stood for by the next that it does.
  const placeOf = (step) => steps.findIndex((kept) => kept >= step);
  const eventPlaces = film.eventSteps.map(placeOf);

  function pick(picked, step) {
    rule = picked === rule && step === undefined ? null : picked;
    step === undefined ? draw() : goTo(placeOf(step));
  }

  function pointed({ detail: { chart, x, y } }) {
    const [across, up] = ["x", "y"].map((axis) => shown.get(`${chart}/${axis} end`) - shown.get(`${chart}/${axis} start`));
    const nearest = (places) => {
      const distances = places.map(([a, b = y]) => Math.hypot((a - x) / across, (b - y) / up)).map((each) => (each >= 0 ? each : Infinity));
      const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
      return [distances.indexOf(least), least];
    };
    if (film.charts[chart].moves) return void ((film.chosen.point = nearest(film.points)[0]), draw());
    const all = (shown.get(`${chart}/targets`) ?? []).map(columnsOf);
    for (const targets of all) {
      const [index, distance] = nearest(Array.from(targets.x, (a, n) => [a, targets.y[n]]));
      if (distance < (targets === all.at(-1) ? Infinity : film.close)) return pick(targets.rules[index], targets.steps?.[index]);
    }
  }

  function pickRow(event) {
    const data = event.target.closest("[data-pick]")?.dataset;
    if (!data) return;
    event.preventDefault();
    pick(Number(data.pick), data.step && Number(data.step));
  }

  const moves = {
    "Step back": () => place - 1,
    Step: () => place + 1,
    "Previous event": () => eventPlaces.findLast((each) => each < place) ?? 0,
    "Next event": () => eventPlaces.find((each) => each > place) ?? steps.length,
  };
  for (const [label, where] of Object.entries(moves)) control(label).onclick = () => goTo(where());
  control("Previous event").disabled = control("Next event").disabled = !eventPlaces.length;
  for (const menu of document.querySelectorAll("[data-choice]")) menu.onchange = () => ((film.chosen[menu.dataset.choice] = menu.selectedIndex), draw());
  play.onclick = () => (playing ? pause() : playOn());
  timeline.max = steps.length - 1;
  timeline.oninput = () => goTo(Number(timeline.value));
  addEventListener("pointed", pointed);
  // On the press, because rows are replaced while the run plays and a click needs the same row twice.
  addEventListener("mousedown", pickRow);
  addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && pickRow(event));
  await draw();
  document.getElementById("unstarted").remove();
}

const numbersOf = (column) => new { float64: Float64Array, float32: Float32Array, int32: Int32Array, uint32: Uint32Array, uint8: Uint8Array }[column.dtype](column.array.data.buffer);
const columnsOf = ({ entries }) => Object.fromEntries(entries.map(([name, column]) => [name, column && numbersOf(column)]));

// The columns of some lines or areas, with the selected rule's wider and the other rules' faded. Its colour tells a rule.
function emphasised(paths, { colours, emphasis }, rule, targets) {
  const rules = new Set(targets.flatMap((each) => [...columnsOf(each).rules]));
  if (!rules.has(rule)) return paths;
  const ruleColours = new Set([...rules].map((each) => colours[each])), columns = new Map(paths.entries);
  const [edge, fill, width] = ["edge", "fill", "width"].map((name) => numbersOf(columns.get(name)).slice());
  edge.forEach((rgba, row) => {
    if (rgba >>> 8 === colours[rule]) width[row] += emphasis.wider;
    else if (ruleColours.has(rgba >>> 8)) for (const paint of [edge, fill]) paint[row] -= Math.round((paint[row] & 255) * (1 - emphasis.faded));
  });
  for (const [name, data] of Object.entries({ edge, fill, width })) columns.set(name, { ...columns.get(name), array: { type: "bytes", data } });
  return { type: "map", entries: [...columns] };
}

// The columns of the rings around those samples on which the selected rule fires.
function ringed(samples, members, { colours }, rule) {
  const { x, y } = columnsOf(samples), { rules, bits } = columnsOf(members), first = rules.indexOf(rule) * x.length;
  const rows = first < 0 ? [] : [...x.keys()].filter((row) => (bits[(first + row) >> 3] >> ((first + row) & 7)) & 1);
  const edge = rows.map(() => colours[rule] * 256 + 255);
  return { type: "map", entries: Object.entries({ x: rows.map((row) => x[row]), y: rows.map((row) => y[row]), edge }) };
}

// The notes are plain text. All else is HTML that was built with every string escaped.
function showText(box, content, rule, step, newRule) {
  if (content === undefined && !newRule) return;
  const focused = box.querySelector(":focus")?.dataset;
  if (content !== undefined) box[box.dataset.part === "notes" ? "textContent" : "innerHTML"] = content;
  for (const row of box.querySelectorAll("tr[data-pick]")) {
    row.classList.toggle("selected", row.dataset.pick === String(rule) && [undefined, String(step)].includes(row.dataset.step));
    if (focused && focused.pick === row.dataset.pick && focused.step === row.dataset.step) row.focus({ preventScroll: true });
  }
  const row = box.querySelector("tr.selected") ?? box.querySelector("tr.reached");
  const offset = row && row.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (row && (offset < 0 || offset + row.offsetHeight > box.clientHeight)) box.scrollTop += offset - 24;
  // A text never gives back height, so that the charts below it hold still while the run plays.
  if (!box.matches(".table, .note")) box.style.minHeight = `${box.offsetHeight}px`;
}

addEventListener("resize", () => document.querySelectorAll("[data-part]").forEach((box) => (box.style.minHeight = "")));
