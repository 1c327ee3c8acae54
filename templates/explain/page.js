// The two panes of code, and the links between them.

const report = JSON.parse(document.getElementById("report").textContent);
const byId = (id) => document.getElementById(id);
const state = { file: null, launcher: null, kernel: null, chosen: null };
const rows = { source: [], code: [] };

const keywords = String.raw`__\w+__ u?int\d+_t size_t auto bool break case char class const
  constexpr continue do double else enum extern float for goto if inline int long namespace restrict
  return short signed static static_cast struct switch template typedef typename unsigned using void
  while`.split(/\s+/).join("|");
const token = new RegExp([
  String.raw`(?<comment>//.*|/\*[^]*?\*/)`,
  String.raw`(?<string>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n]){1,4}')`,
  String.raw`(?<number>\b\d[\w.']*)`,
  String.raw`(?<keyword>^[ \t]*#[ \t]*\w+|\b(?:${keywords})\b)`,
].join("|"), "gm");

// One element for each line of the text, in colour.
function coloured(text) {
  const lines = [element("span", "text")];
  const add = (piece, kind) => piece.split("\n").forEach((part, at) => {
    if (at > 0) lines.push(element("span", "text"));
    lines.at(-1).append(kind ? element("span", kind, part) : part);
  });
  let done = 0;
  for (const match of text.matchAll(token)) {
    add(text.slice(done, match.index));
    add(match[0], Object.keys(match.groups).find((kind) => match.groups[kind] !== undefined));
    done = match.index + match[0].length;
  }
  add(text.slice(done));
  return lines;
}

function fill(pane, text) {
  rows[pane] = coloured(text).map((content, at) => {
    const row = element("div", "line", content);
    row.id = `${pane}-${at + 1}`;
    row.setAttribute("role", "option");
    Object.assign(row.dataset, { pane, number: at + 1 });
    return row;
  });
  const all = document.createDocumentFragment();
  for (const row of rows[pane]) all.append(row);
  byId(pane).replaceChildren(all);
}

const numberOf = (row) => Number(row.dataset.number);
const isIn = (kernel, line) => kernel.lines[0] <= line && line <= kernel.lines[1];

function originsOf(launcher, line) {
  const [, ...places] = launcher.listing[line - 1];
  return places.flatMap((file, at) => (at % 2 === 0 ? [{ file, line: places[at + 1] }] : []));
}

const loopsAt = (line) =>
  report.loops.filter((it) => it.location.file === state.file && it.location.line === line);

// The emitted lines that come from a source line or, if a loop starts there, from any of its lines.
function linesFrom(launcher, line) {
  const last = Math.max(line, ...loopsAt(line).map((it) => it.last_line));
  const comes = (it) => it.file === state.file && line <= it.line && it.line <= last;
  const all = launcher.listing.map((_, at) => at + 1);
  return all.filter((at) => originsOf(launcher, at).some(comes));
}

function counterparts(row) {
  if (!state.launcher) return [];
  if (row.dataset.pane === "source")
    return linesFrom(state.launcher, numberOf(row)).map((line) => rows.code[line - 1]);
  return originsOf(state.launcher, numberOf(row)).filter((it) => it.file === state.file)
    .map((it) => rows.source[it.line - 1]).filter(Boolean);
}

function mark(name, marked) {
  for (const row of document.querySelectorAll(`.line.${name}`)) row.classList.remove(name);
  for (const row of marked) row.classList.add(name);
}

// Scrolls a row and its reasons into view: `margin` of the way down or, if null, by the least.
function reveal(row, margin = 0.3) {
  const pane = byId(row.dataset.pane);
  let height = row.offsetHeight;
  for (let it = row.nextSibling; it?.matches(".why"); it = it.nextSibling)
    height += it.offsetHeight + 6;
  const room = Math.max(0, pane.clientHeight - height);
  const top = row.offsetTop - pane.scrollTop;
  if (top < 0 || top > room) pane.scrollTop = row.offsetTop - room * (margin ?? (top > 0 ? 1 : 0));
}

function noteRow({ location, message }) {
  if (!location) return element("div", "", message);
  const name = location.file === state.file ? "line " : `${location.file}:`;
  const go = () => {
    showFile(location.file);
    choose(rows.source[location.line - 1]);
    byId("source").focus();
  };
  const place = button("place", go, `${name}${location.line}:${location.column}`);
  return element("div", "", place, " ", message);
}

// The reasons stand under a serial or refused loop, and under any other while it is chosen.
function addVerdict(loop) {
  const row = rows.source[loop.location.line - 1];
  if (!row.querySelector(".verdicts")) row.append(element("span", "verdicts"));
  const label = chip(loop.verdict, loop.headline);
  label.title = loop.how;
  row.lastChild.append(label);
  const why = element("div", `why ${loop.verdict}`, ...(loop.verdict === "host" ? [] : [loop.how]),
                      ...loop.notes.map(noteRow));
  why.dataset.line = loop.location.line;
  why.hidden = loop.verdict !== "serial" && (loop.verdict !== "host" || loop.if_selected !== null);
  if (why.hidden) why.classList.add("optional");
  let last = row;
  while (last.nextSibling?.matches(".why")) last = last.nextSibling;
  last.after(why);
}

function showFile(file) {
  if (state.file === file) return;
  state.file = byId("files").value = file;
  fill("source", report.sources[file].replace(/\r\n?/g, "\n").replace(/\n$/, ""));
  for (const loop of report.loops) if (loop.location.file === file) addVerdict(loop);
  for (const launcher of report.launchers) {
    for (const it of launcher.listing.flatMap((_, at) => originsOf(launcher, at + 1)))
      if (it.file === file) rows.source[it.line - 1]?.classList.add("tied");
  }
}

function messageRows() {
  const all = report.messages.map((it) => element("div", "message",
    noteRow({ ...it, message: `${it.message} [${it.code}]` }), ...it.notes.map(noteRow)));
  return all.length > 0 ? [element("h3", "", "Messages"), ...all] : [];
}

function showKernel(kernel) {
  if (state.kernel === kernel) return;
  state.kernel = kernel;
  [...byId("kernels").children].forEach((tab, at) => {
    const isChosen = state.launcher.kernels[at] === kernel;
    tab.setAttribute("aria-selected", isChosen);
    tab.tabIndex = isChosen ? 0 : -1;
  });
  mark("in-kernel", kernel ? rows.code.slice(kernel.lines[0] - 1, kernel.lines[1]) : []);
  const showLine = (line) => choose(rows.code[line - 1]);
  byId("details").replaceChildren(
    ...(kernel ? kernelDetails(kernel, report.target, showLine)
               : [element("p", "quiet", "There is no kernel.")]),
    ...(state.launcher?.call_text ?? []).map((it) => element("div", "message", it)),
    ...(state.launcher?.caveats ?? []).map((it) => element("div", "message", it)),
    ...messageRows());
  byId("details").scrollTop = 0;
}

function showKernelAt(line) {
  showKernel(state.launcher.kernels.find((it) => isIn(it, line)) ?? state.kernel);
}

function goToKernel(kernel) {
  showKernel(kernel);
  if (kernel) byId("code").scrollTop = rows.code[kernel.lines[0] - 1].offsetTop - 6;
}

function showLauncher(launcher) {
  if (state.launcher === launcher) return;
  state.launcher = launcher;
  byId("launchers").selectedIndex = report.launchers.indexOf(launcher);
  byId("route").textContent = launcher.route === "public" ? "" : launcher.how;
  fill("code", launcher.listing.map(([text]) => text).join("\n"));
  rows.code.forEach((row, at) => row.classList.toggle("tied", launcher.listing[at].length > 1));
  const prefix = launcher.name.slice(0, launcher.name.lastIndexOf("_") + 1);
  byId("kernels").replaceChildren(...launcher.kernels.map((kernel) => {
    const tab = button("", () => goToKernel(kernel), kernel.name.slice(prefix.length));
    tab.setAttribute("role", "tab");
    return tab;
  }));
  goToKernel(launcher.kernels.find((it) => it.name.endsWith("_kernel")) ?? launcher.kernels[0]);
}

// Brings the file or the launcher with the row's counterparts into the other pane.
function showOtherSide(row) {
  const line = numberOf(row);
  if (row.dataset.pane === "code") {
    const origins = originsOf(state.launcher, line);
    if (origins.length > 0 && !origins.some((it) => it.file === state.file))
      showFile(origins[0].file);
    showKernelAt(line);
  } else if (state.launcher) {
    const candidates = [state.launcher, ...report.launchers];
    const owner = candidates.find((it) => linesFrom(it, line).length > 0);
    if (owner) showLauncher(owner);
  }
}

function choose(row, margin) {
  if (!row) return;
  state.chosen?.removeAttribute("aria-selected");
  state.chosen = row;
  showOtherSide(row);
  const linked = counterparts(row);
  mark("chosen", [row]);
  mark("linked", linked);
  row.setAttribute("aria-selected", true);
  byId(row.dataset.pane).setAttribute("aria-activedescendant", row.id);
  const isSource = row.dataset.pane === "source";
  if (isSource) {
    for (const why of document.querySelectorAll(".why.optional"))
      why.hidden = why.dataset.line !== row.dataset.number;
  }
  byId("linked").textContent =
    isSource && linked.length > 0 ? `${linked.length} linked to line ${row.dataset.number}` : "";
  reveal(row, margin);
  const nearest = nearestOf(linked);
  if (!nearest) return;
  reveal(nearest);
  if (isSource) showKernelAt(numberOf(nearest));
}

function nearestOf(linked) {
  const isInKernel = (row) =>
    row.dataset.pane === "code" && state.kernel && isIn(state.kernel, numberOf(row));
  return linked.find(isInKernel) ?? linked[0];
}

// Steps through the emitted lines that come from the same source line.
function stepLinked(step) {
  if (!state.chosen?.isConnected) return;
  const isSource = state.chosen.dataset.pane === "source";
  const origin = isSource ? state.chosen : document.querySelector("#source .linked");
  const all = origin ? counterparts(origin) : [];
  choose(isSource ? nearestOf(all) : all.at((all.indexOf(state.chosen) + step) % all.length));
  if (all.length > 0) byId("code").focus();
}

function stepKernel(step) {
  const all = state.launcher?.kernels ?? [];
  if (all.length === 0) return;
  const hasFocus = byId("kernels").contains(document.activeElement);
  goToKernel(all.at((all.indexOf(state.kernel) + step) % all.length));
  if (hasFocus) byId("kernels").querySelector("[aria-selected=true]").focus();
}

function paneKeys(pane) {
  const isHere = () => state.chosen?.isConnected && state.chosen.dataset.pane === pane;
  const step = (by) => () => {
    const first = rows[pane].findIndex((row) => row.offsetTop >= byId(pane).scrollTop);
    const at = isHere() ? numberOf(state.chosen) - 1 + by : first;
    choose(rows[pane][Math.max(0, Math.min(rows[pane].length - 1, at))], null);
  };
  const cross = () => {
    if (!state.launcher) return;
    if (isHere()) choose(nearestOf(counterparts(state.chosen)));
    byId(pane === "source" ? "code" : "source").focus();
  };
  return {
    ArrowDown: step(1), ArrowUp: step(-1), PageDown: step(20), PageUp: step(-20),
    Home: () => choose(rows[pane][0]), End: () => choose(rows[pane].at(-1)),
    [pane === "source" ? "ArrowRight" : "ArrowLeft"]: cross,
  };
}

function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    if (isModified || event.target.matches("select") || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

function listen() {
  for (const pane of ["source", "code"]) {
    const rowOf = (event) => event.target.closest(".line");
    byId(pane).addEventListener("click", (event) => choose(rowOf(event), null));
    byId(pane).addEventListener("mouseleave", () => mark("hover", []));
    byId(pane).addEventListener("mouseover", (event) => {
      const row = rowOf(event);
      mark("hover", row ? [row, ...counterparts(row)] : []);
    });
    onKeys(byId(pane), paneKeys(pane));
  }
  onKeys(byId("kernels"), { ArrowLeft: () => stepKernel(-1), ArrowRight: () => stepKernel(1) });
  onKeys(document, {
    n: () => stepLinked(1), p: () => stepLinked(-1),
    "[": () => stepKernel(-1), "]": () => stepKernel(1),
  });
  byId("files").addEventListener("change", (event) => showFile(event.target.value));
  byId("launchers").addEventListener("change", (event) => {
    showLauncher(report.launchers[event.target.selectedIndex]);
    const { location } = state.launcher;
    if (!location) return;
    showFile(location.file);
    reveal(rows.source[location.line - 1], 0);
  });
}

function followTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const set = (isDark) => {
    dataset.theme = isDark ? "dark" : "light";
    byId("theme").textContent = isDark ? "Light" : "Dark";
  };
  set(system.matches);
  system.addEventListener("change", () => set(system.matches));
  byId("theme").addEventListener("click", () => set(dataset.theme !== "dark"));
}

function start() {
  document.title = `${report.inputs.join(", ")} - heddle explain`;
  byId("title").textContent = report.inputs.join(", ");
  byId("target").textContent = [...new Set([report.target.name, report.target.arch])].join(", ");
  const verdicts = ["parallel", "reduction", "scan", "reordered", "serial", "host", "removed"];
  for (const verdict of verdicts) {
    const count = report.loops.filter((it) => it.verdict === verdict).length;
    if (count > 0) byId("tally").append(chip(verdict, `${count} ${verdict}`));
  }
  if (report.loops.length === 0) byId("tally").append(chip("", "no loops"));
  const files = [...new Set([...report.inputs, ...Object.keys(report.sources)])];
  byId("files").append(...files.map((it) => new Option(it, it)));
  byId("files").hidden = files.length < 2;
  byId("launchers").append(...report.launchers.map(
    (it) => new Option(it.location ? `${it.name}, line ${it.location.line}` : it.name)));
  byId("launchers").hidden = report.launchers.length < 2;
  followTheme();
  listen();
  showFile(report.inputs[0]);
  document.querySelector("main").classList.toggle("bare", report.launchers.length === 0);
  if (report.launchers.length > 0) showLauncher(report.launchers[0]); else showKernel(undefined);
  const first = report.loops.find((it) => it.location.file === state.file);
  if (first) reveal(rows.source[first.location.line - 1]);
}

start();
