#include "analyzer/import/import.h"

#include "analyzer/import/log/log.h"
#include "analyzer/import/table/table.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

static int read_either(struct source *source, struct topology_table *table, struct job_log *log)
{
    int more;

    while ((more = source_next_line(source)) > 0)
        if (topology_table_read_line(table, source) < 0
            || (!table->begun && job_log_read_line(log, source) < 0))
            return -1;
    if (more < 0)
        return -1;
    if (table->begun)
        return topology_table_finish(table, source);

    int rc = job_log_finish(log, source);
    if (rc <= 0)
        return rc;
    if (source->saw_nul)
        return source_fail(source, 0, "is binary or UTF-16; import reads text, saved as UTF-8");
    if (source->bytes == 0)
        return source_fail(source, 0, "is empty");
    return source_fail(source, 0,
                       "holds no topology table, and no line that names a rank and its host, such as "
                       "\"Hello from rank 0 on node1\"");
}

/* The same text always gives the same launch. */
static void name_launch(struct source *source)
{
    char id[13];

    snprintf(id, sizeof id, "%012" PRIx64, source->hash >> 16);
    source->run->id = source_text(source, id, sizeof id - 1);
    source->run->version = RANKSCOPE_VERSION;
}

struct run *import_read(FILE *in, const char *name, void (*notice)(const char *text), struct error *err)
{
    struct run *run = run_new();

    if (!run) {
        error_set(err, "%s: out of memory", name);
        return NULL;
    }
    struct source *source = must_calloc(1, sizeof *source);
    struct topology_table table = { 0 };
    struct job_log log = { 0 };
    struct stat file;

    source->in = in;
    source->name = name;
    source->notice = notice;
    source->err = err;
    source->run = run;
    if (fstat(fileno(in), &file) == 0 && file.st_size > IMPORT_MAX_BYTES)
        source->bytes = file.st_size; /* so that the first byte is refused */

    int rc = read_either(source, &table, &log);
    if (rc == 0)
        name_launch(source);
    if (rc == 0 && run_index(run) < 0)
        rc = source_fail(source, 0, "out of memory");
    topology_table_clear(&table);
    job_log_clear(&log);
    source_forget_texts(source);
    free(source);
    if (rc == 0)
        return run;
    run_free(run);
    return NULL;
}
