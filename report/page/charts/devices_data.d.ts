// What report/sections/machine/devices_chart.c writes. Lists of ranks are text, and empty if there is none.

interface DeviceRow {
  node: number;
  /** Its number; NaN for a network card. */
  gpu: number;
  nic: string | null;
  numa: number;
  address: string;
  model: string | null;
  use: 'outside' | 'unknown' | 'idle' | 'used';
  seen_by: string;
  used_by: string;
  far_ranks: string;
  rank_count: number;
  busy: number;
}

interface ChartData {
  devices: Packed;
}
