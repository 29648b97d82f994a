/* Everybody words these lines differently, so they are not matched whole. A statement is a run of phrases, in
 * any order and with any punctuation between them. One that gives CPUs or GPUs may have other words among
 * them too. Any other must be unbroken, or ordinary messages would pass for it. */
#include "analyzer/import/log/readers/phrases.h"

#include "analyzer/import/log/readers/vocabulary.h"

#include <ctype.h>
#include <string.h>

#define LOWEST_USUAL_PID 300
#define MAX_OTHER_WORDS 40

const struct statement no_statement = { .rank = UNKNOWN,
                                        .size = UNKNOWN,
                                        .pid = UNKNOWN,
                                        .thread = UNKNOWN,
                                        .last_thread = UNKNOWN,
                                        .cpu = UNKNOWN,
                                        .node_number = UNKNOWN };

/* A statement in the making. */
struct draft {
    struct statement said; /* the numbers */
    struct span host, affinity, gpu_numbers, gpu_names;
    struct span word_before; /* the rank's phrase: some programs start with their host, and no word for it */
    int64_t tid;
    enum meaning counted; /* what an "of 4" would count */
    bool named_rank, two_ranks, named_host, deliberate;
};

static const char *skip_punctuation(const char *at)
{
    while (*at && !strchr("/@", *at) && !in_word(*at) && !(at[0] == '-' && at[1] == '>'))
        at++;
    return at;
}

static void take_rank(struct draft *d, bool named, int64_t number)
{
    if (d->said.rank != UNKNOWN && d->said.rank != number && named == d->named_rank)
        d->two_ranks = true;
    if (named || !d->named_rank)
        d->said.rank = number;
    d->named_rank |= named;
}

/* After "cores" or "GPUs", a lone number with no bracket is as likely to count them. */
static bool is_list(struct span value)
{
    const char *before = value.text - 1;

    while (*before == ' ')
        before--;
    return strspn(value.text, DIGITS) < value.length || strchr("[({'\"", *before);
}

/* A mask that is printed in binary, or in hexadecimal with no "0x", would read as one CPU. */
static bool is_bare_mask(struct span value)
{
    return strspn(value.text, DIGITS) > 4;
}

static void take_device(struct draft *d, enum meaning meaning, struct span value)
{
    if (meaning == AFFINITY || (meaning == CPU_SET && d->said.cpu != UNKNOWN)
        || (meaning == CPUS && is_list(value))) {
        if (!is_bare_mask(value))
            d->affinity = value;
    } else if (meaning == BUS || meaning == GPU || (meaning == GPUS && is_list(value))) {
        bool named = meaning == BUS || strspn(value.text, DIGITS BLANKS ".,'\"") < value.length;

        *(named ? &d->gpu_names : &d->gpu_numbers) = value;
    }
}

static void take(struct draft *d, enum meaning meaning, struct span value)
{
    int64_t number = number_of(value);
    size_t digits = strspn(value.text, DIGITS);

    if (meaning == CPU && digits < value.length && !strchr(BLANKS, value.text[digits])
        && !strchr(BLANKS, value.text[digits + 1]))
        meaning = AFFINITY;
    if (meaning == RANK || meaning == PROCESS)
        take_rank(d, meaning == RANK, number);
    else if (meaning == SIZE || (meaning == OUT_OF && (d->counted == RANK || d->counted == PROCESS)))
        d->said.size = number;
    else if (meaning == THREAD || meaning == THREADS)
        d->said.thread = number;
    else if (meaning == TID)
        d->tid = number;
    else if (meaning == PID)
        d->said.pid = number;
    else if (meaning == THREAD_CPU || (meaning == CPU && d->said.cpu == UNKNOWN))
        d->said.cpu = number;
    else if (meaning == NODE_NUMBER)
        d->said.node_number = number;
    else if (meaning == HOST || (meaning == PLAIN_HOST && !d->host.text))
        d->host = value;
    else
        take_device(d, meaning, value);

    struct span last;
    if (meaning == THREADS && digits < value.length && scan_number(value.text + digits + 1, &last))
        d->said.last_thread = number_of(last);
}

/* Takes one phrase and returns its end, or NULL if none starts here. */
static const char *take_phrase(struct draft *d, const char *at)
{
    struct phrase_match found = match_phrase(at);

    /* A second greeting is the next rank's, written to the same line. */
    if (!found.end || (found.meaning == GREETING && d->said.rank != UNKNOWN && d->host.text))
        return NULL;
    if (found.value.text)
        take(d, found.meaning, found.value);
    if (found.meaning != HOST && found.meaning != PLAIN_HOST && found.meaning != PID
        && (found.value.text || found.meaning != FILLER))
        d->counted = found.meaning;
    d->named_host |= found.meaning == HOST;
    d->deliberate |=
        found.meaning == GREETING || d->named_host || found.meaning == THREAD || d->said.size != UNKNOWN;
    d->said.open_ended = found.value.text && *found.end == '\0';
    return found.end;
}

static const char *skip_word(const char *at)
{
    do
        at++;
    while (in_word(*at) || (*at && strchr("-._", *at) && in_word(at[1])));
    return at;
}

/* The names of variables end in phrases: SLURM_PROCID, CUDA_VISIBLE_DEVICES. */
static const char *skip_prefix(const char *at)
{
    static const char *const prefixes[] = { "slurm_",           "cuda_", "rocr_", "hip_", "pmi_",
                                            "ompi_comm_world_", "pals_" };

    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (scan_text(at, prefixes[i]))
            return at + strlen(prefixes[i]);
    return at;
}

static bool gives_devices(const struct draft *d)
{
    return d->affinity.text || d->gpu_names.text || d->gpu_numbers.text;
}

/* Takes every phrase up to the next rank's, and returns where that starts. */
static const char *read_loosely(struct draft *d, const char *at)
{
    const char *after_value = at;
    struct draft so_far = *d;

    for (int other_words = 0;
         other_words < MAX_OTHER_WORDS && !d->two_ranks && *(at = skip_prefix(skip_punctuation(at)));) {
        const char *end = take_phrase(d, at);

        /* Lines of two ranks have run together. The second may start with its host. */
        if (so_far.said.rank != UNKNOWN && so_far.host.text && gives_devices(&so_far)
            && (d->two_ranks || (so_far.named_host && d->host.text != so_far.host.text))) {
            *d = so_far;
            return after_value;
        }
        if (end) {
            after_value = end;
        } else {
            end = skip_word(at);
            other_words++;
            d->counted = FILLER;
            if (d->said.rank == UNKNOWN && in_word(*at))
                d->word_before = (struct span){ at, (size_t)(end - at) };
        }
        so_far = *d;
        at = end;
    }
    return at;
}

/* Returns where the run of phrases ends. */
static const char *read_strictly(struct draft *d, const char *at)
{
    for (const char *end; (end = take_phrase(d, skip_prefix(at)));)
        at = skip_punctuation(end);
    return at;
}

static bool tells_a_place(const struct draft *d)
{
    bool numbered = d->said.node_number != UNKNOWN;

    if (d->said.rank == UNKNOWN)
        return numbered && d->host.text;
    return !d->two_ranks && (d->host.text || (numbered && d->said.thread != UNKNOWN));
}

static bool tells_a_binding(struct draft *d)
{
    if (!d->host.text && d->said.rank != UNKNOWN && d->said.node_number == UNKNOWN
        && (d->affinity.text || (d->said.pid != UNKNOWN && d->named_rank)) && has_digit(d->word_before)
        && isalpha((unsigned char)*d->word_before.text)) {
        d->host = d->word_before;
        return !d->two_ranks;
    }

    bool is_placed = d->said.rank != UNKNOWN && (d->named_host || has_digit(d->host));
    return !d->two_ranks && (gives_devices(d) || (d->said.cpu != UNKNOWN && is_placed));
}

static struct statement finish(struct source *source, const struct draft *d)
{
    struct statement said = d->said;

    if (said.thread == UNKNOWN && said.pid == UNKNOWN && d->tid < MAX_CPUS)
        said.thread = d->tid;
    said.maybe_pid =
        !d->named_rank && said.size == UNKNOWN && said.pid == UNKNOWN && said.rank >= LOWEST_USUAL_PID;
    said.host = text_of(source, d->host);
    said.affinity = cpus_of(source, d->affinity);
    said.gpu_numbers = gpus_of(source, d->gpu_numbers);
    said.gpu_names = gpus_of(source, d->gpu_names);
    said.voice = !tells_a_place(d)                                  ? VOICE_HOSTLESS
                 : d->deliberate || said.affinity || said.gpu_names ? VOICE_PROGRAM
                                                                    : VOICE_BARE;
    return said;
}

bool phrases_next(struct source *source, const char **at, struct statement *out)
{
    const struct draft blank = { .said = no_statement, .tid = UNKNOWN };
    const char *next = *at;
    struct draft d = blank;

    if (!strpbrk(next, DIGITS))
        return false;
    *at = read_loosely(&d, next);
    if (tells_a_binding(&d)) {
        *out = finish(source, &d);
        return true;
    }
    while (*(next = skip_punctuation(next))) {
        d = blank;
        *at = read_strictly(&d, next);
        if (tells_a_place(&d)) {
            *out = finish(source, &d);
            return true;
        }
        next = *at == next ? skip_word(next) : *at;
    }
    return false;
}

int64_t read_label(const char **at)
{
    const char *start = *at + strspn(*at, BLANKS), *tag = *start == '[' ? strstr(start, "]<std") : NULL;
    const char *comma = tag ? memrchr(start, ',', (size_t)(tag - start)) : NULL;
    const char *digits = comma ? comma + 1 : start + (*start == '['), *end = digits + strspn(digits, DIGITS);

    if (end == digits || *end != (*start == '[' ? ']' : ':')
        || (comma ? end != tag : !strchr(BLANKS, end[1])))
        return UNKNOWN;
    *at = comma ? end + strcspn(end, ":") : end;
    *at += **at != '\0';
    *at += **at == ' ';
    return number_of((struct span){ digits, (size_t)(end - digits) });
}

bool read_lone_host(struct source *source, const char *at, struct statement *out)
{
    struct span host;
    const char *end = isalpha((unsigned char)at[strspn(at, BLANKS)]) ? scan_host(at, true, &host) : NULL;

    if (!end || end[strspn(end, BLANKS)] != '\0')
        return false;
    *out = no_statement;
    out->host = text_of(source, host);
    out->voice = VOICE_BARE;
    out->open_ended = *end == '\0';
    return true;
}
