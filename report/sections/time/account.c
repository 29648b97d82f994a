/* Where the cores' time went, and what was read and written. */
#include "report/sections/time/account.h"

#include "analyzer/account/account.h"
#include "analyzer/verdict.h"
#include "report/sections/shared.h"

#include <string.h>
#include <sys/param.h>

#define BAR_WIDTH 20
#define SMALLEST_NAMED 0.02
#define NOTICEABLE_COST 0.01
#define USUAL_RANKS 8
#define UNSEEN_WRITES_BYTES (16 << 20)

/* After the parts of the account comes what a scheduler granted and no rank used. */
enum { UNUSED = PART_COUNT, SLICE_COUNT };

struct slice {
    const char *key, *words;
    char mark;
    double share;
};

#define AS_SLICE(name, words, mark) { #name, words, mark, 0 },

static void cut_slices(const struct analysis *analysis, struct slice slices[SLICE_COUNT])
{
    static const struct slice blank[SLICE_COUNT] = { TIME_PARTS(AS_SLICE){ "unused", "unused cores", '_',
                                                                           0 } };
    const struct account *account = analysis->account;
    const double unused = account_unused_cores(account, analysis->resources);

    memcpy(slices, blank, sizeof blank);
    slices[UNUSED].share = unused / (unused + account->cores);
    for (enum time_part part = 0; part < PART_COUNT; part++)
        slices[part].share = account->part_ns[part] / account->whole_ns * (1 - slices[UNUSED].share);
    if (account->unsampled_gpu_ranks)
        slices[PART_compute].words = "computing or waiting for a GPU";
    if (!account->is_detailed) {
        slices[PART_compute].words = "outside MPI";
        slices[PART_io].words = "MPI-IO";
    }
}

static int by_share(const void *left, const void *right)
{
    const struct slice *a = left, *b = right;

    return a->share != b->share ? (a->share < b->share) - (a->share > b->share) : strcmp(a->key, b->key);
}

/* One line: a bar in the order of a rank's life, and as many of the largest parts as fit. */
static void draw_bar(FILE *out, struct slice slices[SLICE_COUNT])
{
    char line[128] = "Time: ";
    const size_t start = strlen(line);
    size_t length = start;
    double sum = 0;

    for (const struct slice *slice = slices; slice < slices + SLICE_COUNT; slice++)
        for (sum += slice->share; length < start + (size_t)lround(BAR_WIDTH * fmin(sum, 1));)
            line[length++] = slice->mark;
    qsort(slices, SLICE_COUNT, sizeof *slices, by_share);
    for (size_t i = 0; i < SLICE_COUNT && slices[i].share >= SMALLEST_NAMED; i++) {
        const struct label named = as_label("%s %s %s (%c)", i ? "," : " ", as_percent(slices[i].share).text,
                                            slices[i].words, slices[i].mark);

        if (i && length + strlen(named.text) > text_columns(out))
            break;
        length = (size_t)(stpcpy(line + length, named.text) - line);
    }
    text_line(out, "%s", line);
}

void put_time_picture(struct doc *doc, const struct analysis *analysis)
{
    struct slice slices[SLICE_COUNT];

    if (!analysis->account->is_known || !doc_is(doc, FOR_PEOPLE))
        return;
    cut_slices(analysis, slices);
    if (doc_is(doc, IN_TEXT))
        draw_bar(doc_terminal(doc), slices);
    else
        doc_chart(doc, "time-split");
}

void put_time_chart(struct json *json, const struct analysis *analysis)
{
    struct slice slices[SLICE_COUNT];

    cut_slices(analysis, slices);
    json_array(json, "time_split");
    for (const struct slice *slice = slices; slice < slices + SLICE_COUNT; slice++) {
        if (!(slice->share > 0))
            continue;
        json_object(json, NULL);
        json_text(json, "key", slice->key);
        json_text(json, "words", slice->words);
        json_number(json, "share", slice->share);
        json_close(json);
    }
    json_close(json);
}

static void put_parts(struct doc *doc, const struct account *account)
{
    if (!doc_table(doc, "parts", EVERYWHERE))
        return;
    for (enum time_part part = 0; part < PART_COUNT; part++) {
        const double ns = account_part_ns(account, part);

        if (doc_is(doc, FOR_PEOPLE) && !(ns > 0))
            continue;
        doc_row(doc);
        doc_put(doc, "name", "Part", shown_as(value_text(time_part_keys[part]), time_part_words[part]));
        doc_put(doc, "mean_s", "Per core (s)", value_seconds(isnan(ns) ? UNKNOWN : llround(ns)));
        doc_put(doc, "share", "Share", value_percent(ns / account->whole_ns));
        doc_put(doc, "core_hours", NULL, value_amount(ns * account->cores / 3600e9));
    }
    doc_close(doc);
}

static struct value rate(double bytes_per_s, struct label *words)
{
    *words = as_label("%s/s", as_bytes(bytes_per_s).text);
    return shown_as(value_byte_sum(bytes_per_s), isnan(bytes_per_s) ? NULL : words->text);
}

static void put_traffic(struct doc *doc, const char *key, const char *way, const struct file_traffic *traffic)
{
    struct label words;

    if (doc_is(doc, FOR_PEOPLE) && !traffic->ranks)
        return;
    doc_row(doc);
    doc_put(doc, "through", "Files through", shown_as(value_text(key), way));
    doc_put(doc, "read_bytes", "Read", value_byte_sum(traffic->read_bytes));
    doc_put(doc, "written_bytes", "Written", value_byte_sum(traffic->written_bytes));
    doc_put(doc, "max_s", "Longest", value_duration(traffic->longest_ns));
    doc_put(doc, "bytes_per_s", "Rate", rate(traffic->bytes_per_s, &words));
    doc_put(doc, "ranks", "Ranks",
            value_integer(isnan(traffic->read_bytes) ? UNKNOWN : (int64_t)traffic->ranks));
}

struct io_time {
    int64_t ns;
    size_t process;
};

static int by_time(const void *left, const void *right)
{
    const struct io_time *a = left, *b = right;

    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns)
                          : (a->process > b->process) - (a->process < b->process);
}

static double bytes_of(int64_t outside_mpi, double through_mpi)
{
    return outside_mpi == UNKNOWN ? NAN : (double)outside_mpi + through_mpi;
}

/* Those that spent a hundredth of the run on files, longest first. */
static void put_io_ranks(struct doc *doc, const struct analysis *analysis)
{
    const struct run *run = analysis->run;
    struct io_time *times = must_calloc(run->process_count, sizeof *times);
    size_t count = 0;

    for (size_t i = 0; i < run->process_count; i++) {
        times[count] = (struct io_time){ account_io_ns(analysis->account, run, &run->processes[i]), i };
        count += times[count].ns > MAX(analysis->balance->elapsed_ns / 100, 0);
    }
    qsort(times, count, sizeof *times, by_time);
    const size_t shown =
        doc_is(doc, IN_PAGE) ? MIN(count, USUAL_RANKS) : doc_rows(doc, count, 0, USUAL_RANKS);

    doc_table(doc, "io-ranks", FOR_PEOPLE);
    for (const struct io_time *time = times; time < times + shown; time++) {
        const struct process *p = &run->processes[time->process];
        const struct rank_mpi_io io = account_mpi_io(analysis->account, run, p);
        const double read = bytes_of(p->file_read_bytes, io.read_bytes),
                     written = bytes_of(p->file_written_bytes, io.written_bytes);
        struct label words;

        doc_row(doc);
        doc_put(doc, NULL, "Most I/O on", value_rank(p->rank));
        doc_put(doc, NULL, "Read", value_byte_sum(read));
        doc_put(doc, NULL, "Written", value_byte_sum(written));
        doc_put(doc, NULL, "Time", value_duration(time->ns));
        doc_put(doc, NULL, "Rate", rate((read + written) * (double)NS_PER_S / (double)time->ns, &words));
    }
    doc_close(doc);
    doc_left_out(doc, count - shown, "rank");
    free(times);
}

static void say_caveats(struct doc *doc, const struct analysis *analysis)
{
    const struct account *account = analysis->account;
    const double seen = account->posix.written_bytes + account->mpi_io.written_bytes;
    size_t followed = 0;

    if (!account->is_detailed)
        doc_say(doc, "The other parts are unknown: the version that recorded this run did not measure them.");
    if (account->unsampled_gpu_ranks)
        doc_say(doc, "Without samples of %s, computing includes any time spent spinning for a GPU.",
                as_count(account->unsampled_gpu_ranks, "rank").text);
    else if (account->gpu_ranks)
        doc_say(doc,
                "Waiting for a GPU is time in its driver, or asleep while it was busy. It is a lower bound.");
    if (account->kernel_written_bytes > 2 * seen + UNSEEN_WRITES_BYTES)
        doc_say(doc,
                "The kernel counted %s written, more than these calls explain. Writes before MPI_Init or "
                "after MPI_Finalize, through mapped files, or by child processes are not timed as file I/O.",
                as_bytes(account->kernel_written_bytes).text);
    for (size_t i = 0; i < analysis->run->process_count; i++)
        followed += analysis->run->processes[i].followed_ns > analysis->balance->elapsed_ns / 10;
    if (followed && analysis->balance->elapsed_ns > 0)
        doc_say(doc, "On %s the figures follow a second thread, which called MPI while the first waited.",
                as_count(followed, "rank").text);
}

void say_efficiency_caveats(struct doc *doc, const struct analysis *analysis)
{
    const double own_ns = (double)analysis->account->recording_saving_ns,
                 own_share = own_ns / (double)analysis->balance->elapsed_ns;
    char *caveat = account_gpu_caveat(analysis->account);

    /* A healthy job's verdict has said it already. */
    if (caveat && !(analysis->verdict && analysis->verdict->outcome == OUTCOME_HEALTHY))
        doc_say(doc, "%s", caveat);
    free(caveat);
    if (own_share >= NOTICEABLE_COST)
        doc_say(doc,
                "Recording so many calls may have added %s, %s of the run. That is left out of useful time "
                "and of each call's time, but it lowers the communication efficiency.",
                as_duration((int64_t)own_ns).text, as_percent(own_share).text);
}

void account_section(struct doc *doc, const struct analysis *analysis)
{
    const struct account *account = analysis->account;

    if ((!account->is_known || doc->detail == DETAIL_BRIEF) && !doc_for(doc, FOR_SCRIPTS))
        return;
    doc_section(doc, "account", "Time account");
    put_parts(doc, account);
    if (doc_table(doc, "files", EVERYWHERE)) {
        put_traffic(doc, "posix", "POSIX and stdio", &account->posix);
        put_traffic(doc, "mpi-io", "MPI-IO", &account->mpi_io);
        doc_close(doc);
    }
    if (doc_is(doc, FOR_PEOPLE)) {
        put_io_ranks(doc, analysis);
        say_caveats(doc, analysis);
    }
}

void put_rank_account(struct doc *doc, const struct analysis *analysis, const struct process *p)
{
    const struct rank_time time = rank_time_of(p);
    const struct rank_mpi_io io = account_mpi_io(analysis->account, analysis->run, p);
    const bool nested = doc_is(doc, IN_JSON);

    if (nested)
        doc_object(doc, "time", true);
    doc_put(doc, "startup_s", "Start-up", value_duration(time.startup_ns));
    doc_put(doc, "compute_s", "Computing", value_duration(time.compute_ns));
    doc_put(doc, "io_s", "File I/O outside MPI", value_duration(time.io_ns));
    doc_put(doc, "blocked_s", "Blocked", value_duration(time.blocked_ns));
    doc_put(doc, "cpu_wait_s", "Waiting for a CPU", value_duration(time.cpu_wait_ns));
    doc_put(doc, "after_s", "After MPI_Finalize", value_duration(time.after_ns));
    if (nested)
        doc_close(doc);
    doc_put(doc, "file_read_bytes", NULL, value_bytes(p->file_read_bytes));
    doc_put(doc, "file_written_bytes", NULL, value_bytes(p->file_written_bytes));
    doc_put(doc, "mpi_io_s", io.time_ns > 0 ? "In MPI-IO" : NULL, value_duration(io.time_ns));
    doc_put(doc, "mpi_io_read_bytes", NULL, value_byte_sum(io.read_bytes));
    doc_put(doc, "mpi_io_written_bytes", NULL, value_byte_sum(io.written_bytes));
    doc_put(doc, "recording_s", NULL, value_duration(p->recording_ns));
    doc_put(doc, "followed_s", NULL, value_duration(p->followed_ns));
}
