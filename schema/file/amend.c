#include "schema/file/amend.h"

#include <sqlite3.h>

/* In place, since a new file could be renamed over another job's run. Clusters' file systems may lack locks,
 * and nobody else writes to a published run. Without a journal file it also works on a full disk. */
bool file_amend_launcher(const char *path, const struct run *run)
{
    static const char update[] =
        "UPDATE launch SET launcher_status = nullif(?1, ?4), launcher_signal = nullif(?2, ?4) WHERE id = ?3";
    sqlite3 *db = NULL;
    sqlite3_stmt *statement = NULL;
    bool stored = sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, "unix-none") == SQLITE_OK
                  && sqlite3_exec(db, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL) == SQLITE_OK
                  && sqlite3_prepare_v2(db, update, -1, &statement, NULL) == SQLITE_OK
                  && sqlite3_bind_int64(statement, 1, run->launcher_status) == SQLITE_OK
                  && sqlite3_bind_int64(statement, 2, run->launcher_signal) == SQLITE_OK
                  && sqlite3_bind_text(statement, 3, run->id, -1, SQLITE_STATIC) == SQLITE_OK
                  && sqlite3_bind_int64(statement, 4, UNKNOWN) == SQLITE_OK
                  && sqlite3_step(statement) == SQLITE_DONE && sqlite3_changes(db) == 1;

    sqlite3_finalize(statement);
    sqlite3_close(db);
    return stored;
}
