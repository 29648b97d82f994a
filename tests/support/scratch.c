#include "tests/support/scratch.h"

#include "tests/support/unit.h"

#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char directory[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

static void remove_directory(void)
{
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void scratch_enter(void)
{
    if (directory[0])
        remove_directory();
    else
        atexit(remove_directory);
    snprintf(directory, sizeof directory, P_tmpdir "/unit-XXXXXX");
    REQUIRE(mkdtemp(directory) && chdir(directory) == 0);
}

void scratch_write(const char *path, const char *text)
{
    char parent[PATH_MAX];

    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    FILE *file = fopen(path, "w");
    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

const char *scratch_list(void)
{
    static char names[4096];
    glob_t found = { 0 };
    size_t length = 0;

    names[0] = '\0';
    glob("*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && length < sizeof names; i++)
        length +=
            (size_t)snprintf(names + length, sizeof names - length, "%s%s", i ? " " : "", found.gl_pathv[i]);
    globfree(&found);
    return names;
}
