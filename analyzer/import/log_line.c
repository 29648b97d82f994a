/* Everybody words a hello-world differently, so lines are not matched whole. A statement is an unbroken
 * run of the phrases below, in any order, with any punctuation between them. */
#include "analyzer/import/log_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum meaning {
    FILLER,
    GREETING,
    RANK,
    PROCESS,
    THREAD,
    OUT_OF,
    SIZE,
    PID,
    CPU,
    NODE_NUMBER,
    AFFINITY,
    HOST,
    PLAIN_HOST
};

/* '#' is a number, '*' a CPU list, '@' a host, and '&' a host with a digit in its name. The first match wins.
 */
static const struct phrase {
    const char *words;
    enum meaning meaning;
} phrases[] = {
    /* clang-format off */
    { "hello", GREETING }, { "hi", GREETING }, { "greetings", GREETING }, { "i am #", PROCESS },
    { "i am", GREETING }, { "i'm", GREETING },
    { "local rank #", FILLER }, { "node rank #", FILLER }, { "numa node #", FILLER }, { "numa #", FILLER },
    { "socket #", FILLER },
    { "rank #", RANK }, { "rank number #", RANK }, { "rank is #", RANK }, { "myrank #", RANK },
    { "process #", PROCESS }, { "process number #", PROCESS }, { "process id #", PROCESS },
    { "processor #", PROCESS }, { "proc #", PROCESS }, { "task #", PROCESS }, { "pe #", PROCESS },
    { "mpi # omp", PROCESS },
    { "thread #", THREAD }, { "thread number #", THREAD }, { "omp #", THREAD },
    { "out of #", OUT_OF }, { "of #", OUT_OF }, { "/ #", OUT_OF }, { "size #", SIZE },
    { "pid #", PID },
    { "affinity *", AFFINITY }, { "set *", AFFINITY }, { "cpuset *", AFFINITY }, { "cpus allowed list *", AFFINITY },
    { "hwt #", CPU }, { "cpu #", CPU }, { "core #", CPU },
    { "node #", NODE_NUMBER },
    { "on host @", HOST }, { "on node @", HOST }, { "on processor @", HOST }, { "on machine @", HOST },
    { "from processor @", HOST }, { "from host @", HOST }, { "from node @", HOST },
    { "hostname is @", HOST }, { "hostname @", HOST }, { "host name @", HOST }, { "processor name @", HOST },
    { "host @", PLAIN_HOST }, { "node @", PLAIN_HOST }, { "on @", PLAIN_HOST }, { "from &", PLAIN_HOST },
    { "world", FILLER }, { "from", FILLER }, { "on", FILLER }, { "is", FILLER }, { "am", FILLER }, { "and", FILLER },
    { "my", FILLER }, { "running", FILLER }, { "runs", FILLER }, { "alive", FILLER }, { "mpi", FILLER },
    { "omp", FILLER }, { "openmp", FILLER }, { "process", FILLER }, { "processes", FILLER },
    { "processors", FILLER }, { "ranks", FILLER }, { "tasks", FILLER }, { "threads", FILLER }, { "total", FILLER },
    { "core", FILLER }, { "cpu", FILLER },
    /* clang-format on */
};
enum { PHRASE_COUNT = sizeof phrases / sizeof *phrases };

#define DIGITS "0123456789"
#define BLANKS " \t"

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || (unsigned char)c >= 0x80;
}

/* Whether a word or number stops here, unlike the "node" of "node-3" or the "1" of "1.5". */
static bool at_boundary(const char *at)
{
    return !in_word(at[0]) && !(at[0] && strchr("-._", at[0]) && isdigit((unsigned char)at[1]));
}

static const char *skip_punctuation(const char *at)
{
    while (*at && *at != '/' && !in_word(*at))
        at++;
    return at;
}

/* Whether some phrase starts with the word that `at` points to. */
static bool is_keyword(const char *at)
{
    int initial = tolower((unsigned char)*at);

    for (size_t i = 0; i < PHRASE_COUNT; i++) {
        if (phrases[i].words[0] != initial)
            continue;
        size_t length = strcspn(phrases[i].words, " ");
        if (strncasecmp(at, phrases[i].words, length) == 0 && strchr(BLANKS ":=,", at[length]))
            return true;
    }
    return false;
}

/* A word with no digit in it passes for a host only where the clause ends: not the "the" of "on the grid". */
static const char *match_host(const char *at, bool needs_digit, struct span *value)
{
    at += strspn(at, BLANKS);
    at += *at == ':' || *at == '=';
    at += strspn(at, BLANKS "'\"([");

    const char *end = at + strcspn(at, BLANKS ",;"), *next = end + strspn(end, BLANKS);
    while (end > at && strchr(".:!)]'\"", end[-1]))
        end--;
    *value = (struct span){ at, (size_t)(end - at) };
    if (strspn(at, DIGITS) >= value->length || is_keyword(at) || strncmp(at, "MPI_", 4) == 0)
        return NULL;
    for (const char *c = at; c < end; c++)
        if (isdigit((unsigned char)*c))
            return end;
    return !needs_digit && (!strchr(BLANKS, *end) || !in_word(*next) || is_keyword(next)) ? end : NULL;
}

static const char *match_digits(const char *at, const char *allowed, struct span *value)
{
    at += strspn(at, BLANKS ":=#[({");

    const char *end = at + strspn(at, allowed);
    while (end > at && !isdigit((unsigned char)end[-1]))
        end--;
    *value = (struct span){ at, (size_t)(end - at) };
    return isdigit((unsigned char)*at) && at_boundary(end) ? end : NULL;
}

/* Returns where the phrase ends, or NULL. */
static const char *match(const char *at, const char *words, struct span *value)
{
    for (bool first = true; at && *words; first = false) {
        size_t length = strcspn(words, " ");

        if (*words == '#' || *words == '*') {
            at = match_digits(at, *words == '#' ? DIGITS : DIGITS ",-", value);
        } else if (*words == '@' || *words == '&') {
            at = strchr(BLANKS ":=", *at) ? match_host(at, *words == '&', value) : NULL;
        } else {
            at += first ? 0 : strspn(at, BLANKS "-_");
            bool same = strncasecmp(at, words, length) == 0 && (*words == '/' || at_boundary(at + length));
            at = same ? at + length : NULL;
        }
        words += length + (words[length] == ' ');
    }
    return at;
}

struct statement {
    struct log_line said;
    enum meaning counted; /* what an "of 4" would count */
    bool named_rank, two_ranks;
};

/* "process 7" is a rank unless the statement also says "rank". */
static void take_rank(struct statement *s, bool named, int64_t number)
{
    if (s->said.rank != UNKNOWN && s->said.rank != number && named == s->named_rank)
        s->two_ranks = true;
    if (named || !s->named_rank)
        s->said.rank = number;
    s->named_rank |= named;
}

static void take(struct statement *s, enum meaning meaning, struct span value)
{
    int64_t number = value.text ? strtoll(value.text, NULL, 10) : UNKNOWN;

    if (meaning == RANK || meaning == PROCESS)
        take_rank(s, meaning == RANK, number);
    else if (meaning == SIZE || (meaning == OUT_OF && (s->counted == RANK || s->counted == PROCESS)))
        s->said.size = number;
    else if (meaning == THREAD)
        s->said.thread = number;
    else if (meaning == PID)
        s->said.pid = number;
    else if (meaning == CPU && s->said.cpu == UNKNOWN)
        s->said.cpu = number;
    else if (meaning == NODE_NUMBER)
        s->said.node_number = number;
    else if (meaning == AFFINITY)
        s->said.affinity = value;
    else if (meaning == HOST || (meaning == PLAIN_HOST && !s->said.host.text))
        s->said.host = value;

    if (meaning != HOST && meaning != PLAIN_HOST && meaning != PID && (value.text || meaning != FILLER))
        s->counted = meaning;
    s->said.deliberate |= meaning == GREETING || meaning == HOST || meaning == AFFINITY || meaning == THREAD
                          || s->said.size != UNKNOWN;
}

/* Takes one phrase and returns its end, or NULL if none starts here. */
static const char *take_phrase(struct statement *s, const char *at)
{
    int initial = tolower((unsigned char)*at);

    for (size_t i = 0; i < PHRASE_COUNT; i++) {
        struct span value = { 0 };
        const char *end = phrases[i].words[0] == initial ? match(at, phrases[i].words, &value) : NULL;

        if (!end)
            continue;
        /* A second greeting is the next rank's, written to the same line. */
        if (phrases[i].meaning == GREETING && s->said.rank != UNKNOWN && s->said.host.text)
            return NULL;
        take(s, phrases[i].meaning, value);
        s->said.open_ended = value.text && *end == '\0';
        /* In "MPI 003 - OMP 001" the second word both proves the first phrase and starts the next. */
        return value.text ? value.text + value.length : end;
    }
    return NULL;
}

static const struct log_line nothing = { .rank = UNKNOWN,
                                         .size = UNKNOWN,
                                         .thread = UNKNOWN,
                                         .pid = UNKNOWN,
                                         .cpu = UNKNOWN,
                                         .node_number = UNKNOWN };

static bool tells_a_place(const struct statement *s)
{
    bool numbered = s->said.node_number != UNKNOWN;

    if (s->said.rank == UNKNOWN)
        return numbered && s->said.host.text;
    return !s->two_ranks && (s->said.host.text || (numbered && s->said.thread != UNKNOWN));
}

/* What `srun -l hostname` and `mpiexec -l hostname` print: "3: node1", "[3] node1". */
static bool read_labelled_host(const char *at, struct log_line *out)
{
    struct span rank;

    *out = nothing;
    at = match_digits(at, DIGITS, &rank);
    if (!at || (*at != ':' && *at != ']') || at[1] != ' ' || !isalpha((unsigned char)at[2]))
        return false;
    at = match_host(at + 1, true, &out->host);
    if (!at || at[strspn(at, BLANKS)] != '\0')
        return false;
    out->rank = strtoll(rank.text, NULL, 10);
    out->open_ended = *at == '\0';
    return true;
}

bool log_line_next(const char **at, struct log_line *out)
{
    const char *next = *at;

    *at = "";
    if (!strpbrk(next, DIGITS))
        return false;
    if (read_labelled_host(next, out))
        return true;
    while (*(next = skip_punctuation(next))) {
        struct statement s = { .said = nothing };
        const char *start = next;

        for (const char *end; (end = take_phrase(&s, next));)
            next = skip_punctuation(end);
        if (tells_a_place(&s)) {
            *out = s.said;
            *at = next;
            return true;
        }
        if (next == start)
            do
                next++;
            while (in_word(*next) || *next == '_');
    }
    return false;
}
