PAGE_CHARTS['summary-rows'] = () => null;
PAGE_CHARTS['summary-jobs'] = () => null;
