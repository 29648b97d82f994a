// A node's GPUs and network cards, drawn beside the cores that they are near.

const LONGEST_RANKS_IN_BOX = 12;

/** @param {DeviceRow} device */
function deviceName({ gpu, nic }) {
  return nic ?? `GPU ${gpu}`;
}

/** "rank 3", "ranks 0-3". @param {string} list */
function namedRanks(list) {
  return `${/^\d+$/.test(list) ? 'rank' : 'ranks'} ${list}`;
}

/** @param {DeviceRow} device */
function deviceUsers({ use, used_by: users, rank_count: count, seen_by: seeing }) {
  if (users) return users.length > LONGEST_RANKS_IN_BOX ? counted(count, 'rank') : namedRanks(users);
  if (use === 'unknown') return /^\d+$/.test(seeing) ? `seen by rank ${seeing}` : 'use unknown';
  return { used: 'only opened', idle: 'idle', outside: 'not ours' }[use];
}

/** @param {DeviceRow} device */
function describeDevice(device) {
  return [
    [deviceName(device), device.model, device.address].filter(Boolean).join(', '),
    device.seen_by && `Visible to ${namedRanks(device.seen_by)}`,
    device.used_by ? `Used by ${namedRanks(device.used_by)}` : capitalized(deviceUsers(device)),
    device.far_ranks && `Bound to another NUMA domain: ${namedRanks(device.far_ranks)}`,
    known(device.busy) && `${percent(device.busy)} busy`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** @param {DeviceRow} device */
function deviceBox(device) {
  const working = device.use !== 'outside' && device.use !== 'idle' && known(device.busy);
  const box = el(
    `div.device.device-${device.use}.${device.nic ? 'nic' : 'gpu'}.${device.far_ranks ? 'far' : ''}`,
    el('b', deviceName(device), working && el('span', ` ${percent(device.busy)}`)),
    el('span', deviceUsers(device), device.far_ranks && el('em', ' far')),
    working && placed(el('i'), { width: device.busy }),
  );
  return tooltip(box, () => describeDevice(device));
}

/**
 * Null if there is none to draw.
 * @param {Run} run @param {number} node
 * @param {number | null} numa Null stands for the devices that are near no single domain.
 */
function deviceRow(run, node, numa) {
  const near = run.devices
    .rowsOf(node)
    .filter((device) => (known(device.numa) ? device.numa : null) === numa);
  return near.length ? el('div.devices', near.map(deviceBox)) : null;
}
