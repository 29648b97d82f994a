// The flame graph: each box is as wide as its time, and its parts stand below it.

/** @typedef {{ name: string, time: number, parent: FlameBox | null, parts: Map<string, FlameBox> }} FlameBox */

const NARROWEST_BOX = 0.002; // of the graph's width

/** @param {Stack[]} stacks */
function flameTree(stacks) {
  /** @type {FlameBox} */
  const root = { name: 'All', time: 0, parent: null, parts: new Map() };
  for (const [time, ...frames] of stacks) {
    let box = root;
    box.time += time;
    for (const name of frames) {
      const part = box.parts.get(name) ?? { name, time: 0, parent: box, parts: new Map() };
      box.parts.set(name, part);
      part.time += time;
      box = part;
    }
  }
  return root;
}

/** From the root down to the box. @param {FlameBox} box @returns {FlameBox[]} */
function flamePath(box) {
  return box.parent ? [...flamePath(box.parent), box] : [box];
}

/** @param {Run} run */
function flameGraph(run) {
  const root = flameTree(run.data.stacks);
  if (!root.time) return null;
  const graph = arrowGroup(el('div.flame'), 'Flame graph');
  const chosenWords = note();

  /** @param {FlameBox} box */
  const describe = (box) => `${box.name}: ${seconds(box.time)} per rank, ${percent(box.time / root.time)}`;

  /** @param {FlameBox} box @param {number} depth @param {number} left @param {number} width */
  const place = (box, depth, left, width) => {
    const words = describe(box);
    const kind = { Useful: 'computing', MPI: 'communicating' }[flamePath(box)[1]?.name] ?? '';
    const element = having(
      button(el('span', el('bdi', box.name)), () => show(box, true), kind),
      { 'aria-label': words },
    );
    if (graph.children.length === depth) graph.append(el('div'));
    graph.children[depth].append(tooltip(placed(element, { left, width }), words));
    return element;
  };

  /** @param {FlameBox} box @param {number} depth @param {number} left @param {number} whole */
  const placeParts = (box, depth, left, whole) => {
    for (const part of [...box.parts.values()].sort((a, b) => b.time - a.time)) {
      if (part.time / whole < NARROWEST_BOX) break;
      place(part, depth, left, part.time / whole);
      placeParts(part, depth + 1, left, whole);
      left += part.time / whole;
    }
  };

  /** Gives a box the whole width. @param {FlameBox} chosen @param {boolean} takesFocus */
  const show = (chosen, takesFocus) => {
    fill(graph);
    const boxes = flamePath(chosen).map((box, depth) => place(box, depth, 0, 1));
    placeParts(chosen, boxes.length, 0, chosen.time);
    fill(chosenWords, chosen !== root && breakable(describe(chosen)));
    if (takesFocus) boxes[boxes.length - 1].focus({ preventScroll: true });
  };

  show(root, false);
  return chart(
    'Flame graph',
    'Mean time per rank, summed over its threads. A narrow box shows the end of its name. Choose a box to widen it and read it whole, and “All” to go back.',
    graph,
    chosenWords,
  );
}
