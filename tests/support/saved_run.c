#include "tests/support/saved_run.h"

#include "schema/store.h"
#include "tests/support/call_paths.h"
#include "tests/support/samples.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

struct run *saved_run(void)
{
    struct run *run = synthetic_run((struct synthetic){ .nodes = 4, .ranks = SAVED_RANKS, .threads = 2 });
    struct error err;

    samples_fill(run, "relax");
    paths_fill(run);
    scratch_enter();
    REQUIRE(run_save(run, "run.db", NULL, &err) == 0);
    return run;
}
