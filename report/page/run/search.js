// What is typed into the topology's search box: "rank=15,555", "node 156", "node3 pid 812", "nid[1-4]", "0-3,8".
// Every kind of term must hold. Several numbers of one kind, or several whole host names, are alternatives.

/** @typedef {'rank' | 'pid' | 'thread' | 'node' | 'any'} NumberKind */
/** @typedef {Record<NumberKind, [number, number][]> & {hosts: string[], parts: string[]}} Query */

/** @type {[RegExp, NumberKind][]} */
const KIND_WORDS = [
  [/^(r|ranks?)$/, 'rank'],
  [/^pids?$/, 'pid'],
  [/^(tids?|threads?)$/, 'thread'],
  [/^(nodes?|hosts?)$/, 'node'],
  [/^process(es)?$/, 'any'],
];

/** "15,555" is one number, but in a small run "100,200" is two ranks. @param {string} text @param {number} limit */
function typedSpans(text, limit) {
  return text
    .replace(/(?<![\d,])(\d{1,3})(?:,\d{3})+(?![\d,])/g, (whole, lead) => {
      const joined = whole.replaceAll(',', '');
      return lead.length < 3 || Number(joined) < limit ? joined : whole;
    })
    .split(',')
    .filter(Boolean)
    .map((span) => span.split('-').filter(Boolean).map(Number))
    .map(([first, last = first]) => /** @type {[number, number]} */ ([first, last]));
}

/** @param {string} text @param {string[]} hosts In lower case. @param {number} ranks */
function parseQuery(text, hosts, ranks) {
  /** @type {Query} */
  const query = { rank: [], pid: [], thread: [], node: [], any: [], hosts: [], parts: [] };
  /** @param {string} word */
  const isPartOfHost = (word) => /[^\d,.#-]/.test(word) && hosts.some((host) => host.includes(word));
  const tokens = text
    .toLowerCase()
    .split(/,?\s+|,(?=\D)/)
    .flatMap((word) => (isPartOfHost(word) ? word : (word.match(/\d[\d,-]*|[^\d=:#.,[\]]+/g) ?? [])));
  /** @type {NumberKind} */
  let kind = 'any';
  for (const token of tokens.filter((word) => word && word !== 'on' && word !== 'and')) {
    const named = KIND_WORDS.find(([pattern]) => pattern.test(token));
    if (/^\d[\d,-]*$/.test(token))
      query[kind].push(...typedSpans(token, kind === 'rank' || kind === 'any' ? ranks : Infinity));
    else if (named) kind = named[1];
    else {
      const whole = hosts.includes(token);
      (whole ? query.hosts : query.parts).push(token);
      kind = whole || /\d/.test(token) ? 'any' : 'node'; // as in "nid 156"
    }
  }
  return query;
}

/** @param {[number, number][]} wanted @param {number} number */
function inSpans(wanted, number) {
  return wanted.some(([first, last]) => number >= first && number <= last);
}

/** Whether each node is wanted. Its number is the last in its short name. @param {string[]} hosts @param {Query} query */
function matchingNodes(hosts, query) {
  return hosts.map(
    (host) =>
      (!query.hosts.length || query.hosts.includes(host)) &&
      query.parts.every((part) => host.includes(part)) &&
      (!query.node.length || inSpans(query.node, Number(/(\d+)\D*$/.exec(host.split('.')[0])?.[1]))),
  );
}

/**
 * The processes and threads that are found, as indexes.
 * @param {Run} run @param {Query} query @param {string[]} hosts
 * @returns {{processes: number[], threads: number[]}}
 */
function findByQuery(run, query, hosts) {
  const { rank, pid, node } = run.processes.of;
  const { tid, process: owner } = run.threads.of;
  const nodes = matchingNodes(hosts, query);
  const ids = query.any.filter(([first, last]) => first === last || !known(rank[0])); // a bare range is of ranks
  const threads = indexes(run.threads.length).filter(
    (i) => inSpans(query.thread, tid[i]) || (inSpans(ids, tid[i]) && tid[i] !== pid[owner[i]]),
  );
  const owners = new Set(threads.map((i) => owner[i]));
  const processes = indexes(run.processes.length).filter(
    (i) =>
      nodes[node[i]] &&
      (!query.rank.length || inSpans(query.rank, rank[i])) &&
      (!query.pid.length || inSpans(query.pid, pid[i])) &&
      (!query.thread.length || owners.has(i)) &&
      (!query.any.length || inSpans(query.any, rank[i]) || inSpans(ids, pid[i]) || owners.has(i)),
  );
  return { processes, threads };
}

/** A bare number that is no rank, pid or thread may be a node's. @param {Run} run @param {string} text */
function searchRun(run, text) {
  const hosts = run.nodes.of.host.map((host) => host.toLowerCase());
  const query = parseQuery(text, hosts, run.data.ranks);
  const found = findByQuery(run, query, hosts);
  if (found.processes.length || !query.any.length || query.node.length || query.hosts.length) return found;
  return findByQuery(run, { ...query, node: query.any, any: [] }, hosts);
}
