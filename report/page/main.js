// Draws whichever page the embedded data is for.
import { balanceSection } from './balance.js';
import { showComparison } from './comparison.js';
import { configurationSection } from './configuration.js';
import { showDetails } from './details.js';
import { showPage } from './frame.js';
import { placementSection } from './placement.js';
import { showPlan } from './plan.js';
import { resourcesSection } from './resources.js';
import { Run } from './run.js';
import { topologySection } from './topology.js';
import { reportLead, reportTitle, verdictSection } from './verdict.js';

/** @param {ReportData} data */
function showReport(data) {
  const run = new Run(data);
  const views = [
    verdictSection,
    topologySection,
    balanceSection,
    placementSection,
    resourcesSection,
    configurationSection,
  ];
  showPage({
    title: reportTitle(run),
    version: data.version,
    lead: reportLead(run),
    sections: views.map((view) => view(run)),
  });
  showDetails(run);
}

/** @type {ReportData | PlanData | ComparisonData} */
const embedded = JSON.parse(document.getElementById('data')?.textContent ?? '');
if (embedded.page === 'report') showReport(embedded);
else if (embedded.page === 'plan') showPlan(embedded);
else showComparison(embedded);
