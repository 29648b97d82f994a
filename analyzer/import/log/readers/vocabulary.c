#include "analyzer/import/log/readers/vocabulary.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* '#' is a number, '*' a list of CPUs, 'G' a list of GPUs and 'B' one of their buses, 'H' a host, and 'D' a
 * host with a digit in its name. A space also matches '_' and '-'. The first match wins. */
static const struct phrase {
    const char *words;
    enum meaning meaning;
} phrases[] = {
    /* clang-format off */
    { "hello", GREETING }, { "hi", GREETING }, { "greetings", GREETING }, { "i am #", PROCESS },
    { "i am", GREETING }, { "i'm", GREETING },

    { "local rank #", FILLER }, { "node rank #", FILLER }, { "shared rank #", FILLER }, { "lrank #", FILLER },
    { "local task #", FILLER }, { "local id #", FILLER }, { "numa node #", FILLER }, { "numa #", FILLER },
    { "socket #", FILLER }, { "group #", FILLER }, { "rt gpu id G", FILLER }, { "num gpus #", FILLER },
    { "num cpus #", FILLER }, { "num cores #", FILLER }, { "num threads #", FILLER }, { "num devices #", FILLER },

    { "rank #", RANK }, { "rank number #", RANK }, { "rank is #", RANK }, { "rank id #", RANK }, { "myrank #", RANK },
    { "rnk #", RANK }, { "procid #", RANK }, { "mpirank #", RANK },
    { "process #", PROCESS }, { "process number #", PROCESS }, { "process id #", PROCESS },
    { "processor #", PROCESS }, { "proc #", PROCESS }, { "task #", PROCESS }, { "task id #", PROCESS },
    { "pe #", PROCESS }, { "mpi # omp", PROCESS },
    { "thread #", THREAD }, { "thread number #", THREAD }, { "thread id #", THREAD }, { "omp #", THREAD },
    { "threads * ->", THREADS }, { "tid #", TID },
    { "out of #", OUT_OF }, { "of #", OUT_OF }, { "/ #", OUT_OF }, { "size #", SIZE }, { "numranks #", SIZE },
    { "pid #", PID },

    { "affinity *", AFFINITY }, { "affinity list *", AFFINITY }, { "affinity is *", AFFINITY },
    { "affinity mask *", AFFINITY }, { "cpuset *", AFFINITY }, { "cpu set *", AFFINITY }, { "mask *", AFFINITY },
    { "cpus allowed list *", AFFINITY }, { "list cores *", AFFINITY }, { "os proc set *", AFFINITY },
    { "-> core *", AFFINITY }, { "-> cores *", AFFINITY }, { "hwt * running", AFFINITY },
    { "bound to core *", AFFINITY }, { "bound to cores *", AFFINITY }, { "bound to cpu *", AFFINITY },
    { "bound to cpus *", AFFINITY }, { "on cores *", AFFINITY }, { "on cpus *", AFFINITY },
    { "running on # cpus *", AFFINITY }, { "on # cpus *", AFFINITY }, { "with # cpus *", AFFINITY },
    { "set *", CPU_SET }, { "cores *", CPUS }, { "cpus *", CPUS },
    { "hwt #", CPU }, { "cpu *", CPU }, { "core *", CPU }, { "cpu id #", CPU }, { "core id #", CPU },
    { "rankcore #", CPU }, { "threadcore #", THREAD_CPU }, { "running on # )", CPU },

    { "gpu # : G", GPU }, { "gpu id G", GPU }, { "gpu uuid G", GPU }, { "uuid G", GPU }, { "gpu G", GPU },
    { "visible devices G", GPU }, { "ze affinity mask G", GPU }, { "has # gpus G", GPU }, { "with # gpus G", GPU },
    { "gpus G", GPUS }, { "bus id B", BUS }, { "busid B", BUS }, { "device # [ B", BUS },
    { "device G", GPU },

    { "node #", NODE_NUMBER },
    { "on host H", HOST }, { "on node H", HOST }, { "on processor H", HOST }, { "on machine H", HOST },
    { "from processor H", HOST }, { "from host H", HOST }, { "from node H", HOST },
    { "hostname is H", HOST }, { "hostname H", HOST }, { "host name H", HOST }, { "processor name H", HOST },
    { "node name H", HOST }, { "nodename H", HOST }, { "nname H", HOST }, { "@ H", HOST },
    { "host H", PLAIN_HOST }, { "node H", PLAIN_HOST }, { "on H", PLAIN_HOST }, { "from D", PLAIN_HOST },
    { "of D", PLAIN_HOST },

    { "world", FILLER }, { "from", FILLER }, { "on", FILLER }, { "is", FILLER }, { "am", FILLER }, { "and", FILLER },
    { "my", FILLER }, { "running", FILLER }, { "runs", FILLER }, { "alive", FILLER }, { "mpi", FILLER },
    { "omp", FILLER }, { "openmp", FILLER }, { "process", FILLER }, { "processes", FILLER },
    { "processors", FILLER }, { "ranks", FILLER }, { "tasks", FILLER }, { "threads", FILLER }, { "total", FILLER },
    { "core", FILLER }, { "cpu", FILLER }, { "->", FILLER },
    /* clang-format on */
};
enum { PHRASE_COUNT = sizeof phrases / sizeof *phrases };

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

const char *scan_host(const char *at, bool needs_digit, struct span *value)
{
    at += strspn(at, BLANKS);
    at += *at == ':' || *at == '=';
    at += strspn(at, BLANKS "'\"([");

    const char *end = at + strcspn(at, BLANKS ",;|"), *next = end + strspn(end, BLANKS);
    while (end > at && strchr(".:!)]'\"", end[-1]))
        end--;
    *value = (struct span){ at, (size_t)(end - at) };
    if (strspn(at, DIGITS "-") >= value->length || is_keyword(at) || strncmp(at, "MPI_", 4) == 0)
        return NULL;
    if (has_digit(*value))
        return end;
    return !needs_digit && (!strchr(BLANKS, *end) || !in_word(*next) || is_keyword(next)) ? end : NULL;
}

static const char *match_word(const char *at, const char *word, size_t length, bool first)
{
    bool is_sign = !in_word(*word);

    at += first ? 0 : strspn(at, is_sign ? BLANKS "]" : BLANKS "-_(");
    return strncasecmp(at, word, length) == 0 && (is_sign || at_boundary(at + length)) ? at + length : NULL;
}

/* Returns where the phrase ends, or NULL. */
static const char *match(const char *at, const char *words, struct span *value)
{
    for (bool first = true; at && *words; first = false) {
        size_t length = strcspn(words, " ");

        if (*words == '#')
            at = scan_number(at, value);
        else if (*words == '*')
            at = scan_cpus(at, value);
        else if (*words == 'G' || *words == 'B')
            at = scan_gpus(at, *words == 'B', value);
        else if (*words == 'H' || *words == 'D')
            at = strchr(BLANKS ":=", *at) ? scan_host(at, *words == 'D', value) : NULL;
        else
            at = match_word(at, words, length, first);
        words += length + (words[length] == ' ');
    }
    return at;
}

struct phrase_match match_phrase(const char *at)
{
    int initial = tolower((unsigned char)*at);

    for (size_t i = 0; i < PHRASE_COUNT; i++) {
        struct span value = { 0 };
        const char *end = phrases[i].words[0] == initial ? match(at, phrases[i].words, &value) : NULL;

        /* In "MPI 003 - OMP 001" the second word both proves the first phrase and starts the next. */
        if (end)
            return (struct phrase_match){ phrases[i].meaning, value,
                                          value.text ? value.text + value.length : end };
    }
    return (struct phrase_match){ 0 };
}
