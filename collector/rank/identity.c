#include "collector/shared/identity.h"

#include "base/pattern.h"
#include "collector/shared/procfs.h"
#include "launchers/signs.h"
#include "schema/run/run.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

/* FNV-1a. The closing NUL keeps successive texts apart. */
static uint64_t hash(uint64_t sum, const char *text)
{
    do
        sum = (sum ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return sum;
}

static int64_t number(const struct identity *identity, const char *name)
{
    const char *value = signs_variable(identity->environment, name);
    int64_t parsed = value ? labelled_number(value, "") : UNKNOWN;

    return parsed <= RUN_MAX_RANKS ? parsed : UNKNOWN;
}

/* Returns whether the launcher's proxy is an ancestor, and gave a key. */
static bool add_proxy_key(struct identity *identity, const struct launcher_signs *launcher)
{
    char line[8192];
    bool found = false;
    int64_t proxy = launcher->proxy[0] ? find_ancestor(getppid(), launcher->proxy) : UNKNOWN;
    size_t length = proxy == UNKNOWN ? 0 : read_process_file(proxy, "cmdline", line, sizeof line);

    for (const char *flag = line, *value; length && (value = flag + strlen(flag) + 1) < line + length;
         flag = value)
        for (const char *const *key = launcher->proxy_keys; *key; key++)
            if (strcmp(flag, *key) == 0) {
                identity->key = hash(identity->key, value);
                found = true;
            }
    return found;
}

static bool add_key(struct identity *identity, const char *name)
{
    const char *value = signs_variable(identity->environment, name);

    if (value)
        identity->key = hash(hash(identity->key, name), value);
    return value != NULL;
}

/* Returns whether anything gave a key. */
static bool read_launcher(struct identity *identity)
{
    const struct launcher_signs *proxied = NULL;
    bool keyed = add_key(identity, "RANKSCOPE_RUN_ID");

    for (const struct launcher_signs *const *signs = all_signs; *signs && !proxied; signs++)
        proxied = add_proxy_key(identity, *signs) ? *signs : NULL;
    const struct launcher_signs *launcher = signs_find(identity->environment, proxied);
    const struct launcher_signs *imitator =
        launcher->imitator ? launcher->imitator(identity->environment) : NULL;

    for (const char *const *key = launcher->keys; *key; key++)
        keyed = add_key(identity, *key) || keyed;
    launcher = imitator ? imitator : launcher;
    snprintf(identity->launcher, sizeof identity->launcher, "%s", launcher->name);
    identity->local_rank = launcher->local_rank ? number(identity, launcher->local_rank) : UNKNOWN;
    identity->launcher_rank = number(identity, launcher->rank);
    identity->launcher_size = number(identity, launcher->size);
    if (identity->launcher_rank >= identity->launcher_size)
        identity->launcher_rank = UNKNOWN;
    return keyed || proxied;
}

static uint64_t own_key(const struct identity *identity)
{
    char text[1200], stat[1024];
    bool self = identity->keyed == KEYED_BY_SELF;
    struct utsname host;

    uname(&host);
    read_process_file(getppid(), "stat", stat, sizeof stat);
    snprintf(text, sizeof text, "%s %d %lld", host.nodename, self ? getpid() : getppid(),
             (long long)(self ? identity->started_at : stat_number(stat, STAT_START_TICKS)));
    return hash(identity->key, text);
}

static void name_output(struct identity *identity, const char *named, bool spawned)
{
    char path[2 * PATH_MAX + 256];
    struct stat status;
    bool absolute = named && named[0] == '/';
    int length = snprintf(path, sizeof path, "%s%s%.*s", absolute ? "" : identity->directory,
                          absolute || !named ? "" : "/", PATH_MAX, named ? named : "");

    if (!named || (stat(path, &status) == 0 && S_ISDIR(status.st_mode))) {
        char *program = path + length + strlen("/rankscope-");
        sprintf(path + length, "/rankscope-%s-%s.db", identity->program, identity->launch);
        for (size_t i = 0; i < strlen(identity->program); i++)
            if ((unsigned char)program[i] <= ' ')
                program[i] = '_';
    } else if (spawned) { /* the name itself is the parent's */
        length -= length > 3 && strcmp(path + length - 3, ".db") == 0 ? 3 : 0;
        sprintf(path + length, ".spawn-%s.db", identity->launch);
    }
    snprintf(identity->output, sizeof identity->output, "%.*s", PATH_MAX - 1, path);
}

static void settle(struct identity *identity, bool spawned)
{
    const char *named = signs_variable(identity->environment, "RANKSCOPE_OUTPUT");
    uint64_t key = identity->keyed == KEYED_BY_LAUNCHER ? identity->key : own_key(identity);
    struct utsname host;

    uname(&host);
    key = hash(key, spawned ? "spawned" : "");
    snprintf(identity->launch, sizeof identity->launch, "%012llx",
             (unsigned long long)((key ^ key >> 48) & 0xffffffffffff));
    identity->spawned = spawned;
    identity->for_site = is_site_mode(named, signs_variable(identity->environment, "RANKSCOPE_MIN_SECONDS"));
    if (identity->for_site) /* a spool may hang, so only the monitor looks at it */
        snprintf(identity->output, sizeof identity->output, "%s", named ? named : ".");
    else
        name_output(identity, named, spawned);
    identity->meeting_place = hash(hash(key, named ? named : ""), host.nodename);
}

static char **copy_environment(void)
{
    size_t count = 0, bytes = 0;

    for (; environ && environ[count]; count++)
        bytes += strlen(environ[count]) + 1;
    char **copy = calloc(1, (count + 1) * sizeof *copy + bytes);
    char *text = copy ? (char *)(copy + count + 1) : NULL;
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, environ[i]) + 1;
    }
    return copy;
}

bool identity_read(struct identity *identity, int64_t started_at)
{
    identity->environment = copy_environment();
    if (!identity->environment)
        return false;
    if (!getcwd(identity->directory, sizeof identity->directory))
        strcpy(identity->directory, ".");
    snprintf(identity->program, sizeof identity->program, "%s", program_invocation_short_name);
    identity->started_at = started_at;
    identity->key = UINT64_C(0xcbf29ce484222325);

    bool keyed = read_launcher(identity);
    if (identity->launcher_size == 1 || (!keyed && identity->launcher_size == UNKNOWN))
        identity->keyed = KEYED_BY_SELF;
    else
        identity->keyed = keyed ? KEYED_BY_LAUNCHER : KEYED_BY_PARENT;
    settle(identity, false);
    return true;
}

bool identity_revise(struct identity *identity, int64_t world_size, bool spawned)
{
    bool misjudged = (world_size == 1) != (identity->keyed == KEYED_BY_SELF);

    if (misjudged)
        identity->keyed = world_size == 1 ? KEYED_BY_SELF : KEYED_BY_PARENT;
    if (misjudged || spawned)
        settle(identity, spawned);
    return misjudged || spawned;
}
