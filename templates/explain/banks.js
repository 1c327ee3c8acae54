// The picture of one warp's lanes against the banks of shared memory.

function svg(tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return node;
}

// The lanes of one phase, each with its banks. A lane waits if its bank serves another word too.
function servedTogether(lanes, access, target) {
  const width = Math.max(access.width, target.bank_bytes);
  const span = width / target.bank_bytes;
  const active = lanes.filter((lane) => access.lane_offsets[lane] !== null).map((lane) => {
    const word = Math.floor(access.lane_offsets[lane] / width);
    return { lane, word, span, bank: (word * span) % target.banks };
  });
  for (const it of active) {
    const rivals = active.filter((other) => other.bank === it.bank);
    it.turns = new Set(rivals.map((other) => other.word)).size;
    it.shares = rivals.some((other) => other !== it && other.word === it.word);
  }
  return active;
}

function laneMark(it, access, box) {
  const kind = it.turns > 1 ? " waits" : it.shares ? " shares" : "";
  const mark = svg("rect", { ...box, rx: 1.5, class: "lane" + kind });
  const banks = it.span > 1 ? `banks ${it.bank} to ${it.bank + it.span - 1}` : `bank ${it.bank}`;
  mark.append(svg("title", {}, `lane ${it.lane}: byte ${access.lane_offsets[it.lane]}, ${banks}`));
  Object.assign(mark.dataset, { lane: it.lane, bank: it.bank });
  return mark;
}

// A row for each lane, grouped by phase, and a column for each bank.
function bankPicture(access, target) {
  const [left, top, right, side, gap] = [28, 24, 44, 256, 4];
  const column = side / target.banks;
  const row = (target.warp_lanes > 32 ? 320 : side) / target.warp_lanes;
  const picture = svg("svg", { role: "img", "aria-label": `Lanes and banks: ${access.figure}` });
  picture.append(svg("text", { x: left, y: 9 }, "bank"), svg("text", { x: 0, y: top - 4 }, "lane"));
  const ticks = Array.from({ length: 8 }, (_, at) => (at * target.banks) / 8);
  for (const bank of ticks)
    picture.append(svg("text", { x: left + bank * column, y: top - 4 }, bank));

  let y = top;
  for (const lanes of access.phases) {
    const height = lanes.length * row;
    const rules = ticks.map((bank) => `M${left + bank * column} ${y}v${height}`).join("");
    const frame = `M${left} ${y}h${side}v${height}h${-side}`;
    picture.append(svg("rect", { x: left, y, width: side, height, class: "band" }),
                   svg("path", { d: rules + frame, class: "rule" }));
    const served = servedTogether(lanes, access, target);
    lanes.forEach((lane, at) => {
      const label = { x: left - 5, y: y + at * row + 7, "text-anchor": "end" };
      if (at % 4 === 0) picture.append(svg("text", label, lane));
    });
    for (const it of served) {
      picture.append(laneMark(it, access, {
        x: left + it.bank * column + 0.5, y: y + lanes.indexOf(it.lane) * row + 0.5,
        width: it.span * column - 1, height: row - 1,
      }));
    }
    const turns = Math.max(0, ...served.map((it) => it.turns));
    const label = { x: left + side + 4, y: y + height / 2 + 3, class: turns > 1 ? "waits" : "" };
    picture.append(svg("text", label, `${turns} turn${turns === 1 ? "" : "s"}`));
    y += height + gap;
  }
  picture.setAttribute("viewBox", `0 0 ${left + side + right + 4} ${y}`);
  return picture;
}
