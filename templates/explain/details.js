// What is said of one kernel. The report's text only ever becomes text nodes.

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(className, act, ...children) {
  const node = element("button", className, ...children);
  node.type = "button";
  node.addEventListener("click", act);
  return node;
}

const chip = (tone, text) => element("span", `chip ${tone}`, text);

function launchFacts(kernel, target) {
  const terms = (texts) => texts.map((text) => element("code", "term", text));
  const definition = (it) => element("div", "", element("code", "", `${it.name} = ${it.value}`));
  const facts = [
    ["guard", terms(kernel.guard)],
    ["when", terms(kernel.when)],
    ["grid", [element("code", "", kernel.grid)]],
    ["block", target.warp_lanes ? [kernel.block_text] : []],
    ["where", kernel.where.map(definition)],
    ["plan", kernel.plan_text.map((line) => element("div", "", line))],
    ["cost", kernel.cost_text.map((line) => element("div", "", line))],
  ];
  return element("dl", "", ...facts.filter(([, values]) => values.length > 0).flatMap(
    ([name, values]) => [element("dt", "", name), element("dd", "", ...values)]));
}

function rewriteRow(it) {
  return element("div", "rewrite", it.applied ? chip("good", "applied") : chip("", "declined"),
                 element("span", "", it.message), element("span", "quiet", it.pass));
}

// `access.figure` is "what: why", or just the first.
function accessRow(access, tone, act) {
  const [figure, ...why] = access.figure.split(": ");
  const width = access.bytes === access.width ? access.width : `${access.bytes} by ${access.width}`;
  return button("access", act, element("span", "quiet", access.action),
                element("code", "", access.text),
                element("span", "figure", chip("", `${width} B`), " ", chip(tone, figure)),
                ...(why.length > 0 ? [element("span", "aside", why.join(": "))] : []));
}

function globalRow(access, showLine) {
  const fewest = access.least_sectors;
  const tone = fewest === null ? "" : fewest > access.needed_sectors ? "warn" : "good";
  return accessRow(access, tone, () => showLine(access.line));
}

function bankFigure(access, target) {
  const caption = (text) => element("figcaption", "", text);
  if (access.lane_offsets.length === 0)
    return [caption("There is no picture, since the cells are not known until the kernel runs.")];
  const picture = bankPicture(access, target);
  const sentences = [
    `Lanes against banks, in ${access.conflict_degree > 1 ? "the worst" : "one"} warp.`,
    access.phases.length > 1 && "Each band's lanes are served together.",
    picture.querySelector(".shares") && "Pale lanes share a word.",
    picture.querySelector(".waits") && "Red lanes wait for their bank.",
  ];
  return [picture, caption(sentences.filter(Boolean).join(" "))];
}

function sharedAccesses(accesses, target, showLine) {
  const figure = element("figure");
  const show = (access) => {
    rows.forEach((row, at) => row.setAttribute("aria-pressed", accesses[at] === access));
    figure.replaceChildren(...bankFigure(access, target));
  };
  const rows = accesses.map((access) => {
    const degree = access.conflict_degree;
    return accessRow(access, degree === null ? "" : degree > 1 ? "bad" : "good", () => {
      show(access);
      showLine(access.line);
    });
  });
  show(accesses.reduce((worst, it) => (it.conflict_degree > worst.conflict_degree ? it : worst)));
  return element("div", "shared", element("div", "", ...rows), figure);
}

function kernelDetails(kernel, target, showLine) {
  const part = (title, rows) => (rows.length > 0 ? [element("h3", "", title), ...rows] : []);
  const shared = kernel.shared_accesses;
  return [
    element("p", "", element("strong", "", kernel.name), " ", kernel.summary),
    launchFacts(kernel, target),
    ...part("Shared memory", shared.length > 0 ? [sharedAccesses(shared, target, showLine)] : []),
    ...part("Rewrites", kernel.rewrites.map(rewriteRow)),
    ...part(`Global memory, in ${target.sector_bytes}-byte sectors a warp`,
            kernel.global_accesses.map((it) => globalRow(it, showLine))),
  ];
}
