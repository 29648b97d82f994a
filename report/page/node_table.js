// A long table with a row a node, which follows the selection.
import { LongTable } from './table.js';

/**
 * @param {import('./run.js').Run} run @param {string} label
 * @param {import('./table.js').Column<number>[]} columns
 * @param {number[]} nodes Indexes; one past the last node stands for the total.
 */
export function nodeTable(run, label, columns, nodes) {
  const table = new LongTable(label, columns, (element, node) => {
    element.classList.toggle('selected', node === run.selectedNode());
    element.classList.toggle('strong', node === run.nodes.length);
  }).show(nodes);
  run.watch(() => table.centre(nodes.indexOf(run.selectedNode())));
  return table.element;
}
