#include "tests/support/synthetic_part.h"

#include "schema/file/file.h"
#include "tests/support/synthetic.h"
#include "tests/support/unit.h"

#include <fcntl.h>

struct run *synthetic_part(int64_t rank, int64_t world_size, double seconds, int64_t ended_at)
{
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = world_size, .ranks = world_size, .seconds = seconds });

    run->id = SYNTHETIC_LAUNCH;
    run->processes += rank;
    run->process_count = 1;
    run->processes->started_at = ended_at - run->processes->end_ns;
    REQUIRE(run_index(run) == 0);
    run->nodes->pid_space = NULL;
    run->nodes->written_at = ended_at;
    run->nodes->write_interval_ns = SYNTHETIC_INTERVAL_NS;
    return run;
}

void synthetic_write_part(struct run *run, const char *writer, bool final)
{
    struct part part = { .output = "run.db", .launch = run->id, .writer = writer };
    struct timespec written = { run->nodes->written_at / NS_PER_S, run->nodes->written_at % NS_PER_S };
    struct error err;
    struct image *image = image_new(&err);
    size_t size;

    if (final)
        run->nodes->write_interval_ns = UNKNOWN;
    const void *bytes = image ? image_of(image, run, &size, &err) : NULL;
    snprintf(part.name, sizeof part.name, "%s.db", writer);
    REQUIRE(bytes && part_replace(&part, bytes, size, final, false, &err) == 0);
    REQUIRE(utimensat(AT_FDCWD, synthetic_text(run, "run.db.parts/%s/%s", run->id, part.name),
                      (struct timespec[]){ written, written }, 0)
            == 0);
    image_free(image);
}
