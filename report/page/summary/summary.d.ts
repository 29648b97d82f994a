// What report/summary/page.c writes.

interface ChartData {
  summary: SummaryData;
}

/** For each step: wasted, useful and unmeasured. Without GPUs, that list is empty. */
type Trend = Record<'cores' | 'gpus', [number, number, number][]>;

interface SummaryData extends Trend {
  unit: 'hours' | 'seconds';
  step: 'minute' | 'hour' | 'day' | 'week' | 'month' | 'year';
  starts: string[];
  /** One for each row of the table "summary-rows", which a summary by job lacks. */
  rows: (Trend & { first_job: number; jobs_shown: number; jobs: number })[];
  /** One for each row of the table "summary-jobs". The command stands in for a note. */
  jobs: { user: Words; note: Words; command: Words }[];
}
