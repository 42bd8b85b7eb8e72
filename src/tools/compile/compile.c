/* `tepui compile`. Files compile on several threads, and everything prints afterwards in the order
 * of the command line. A file that fails does not stop the others. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "tools/compile/compile.h"

typedef struct job {
    const char *input;
    const char *output; /* NULL for standard output */
    char *error;
} job;

typedef struct batch {
    const tool_call *call;
    job *jobs;
    tool_results *results; /* of each job; none if it failed */
    atomic_uint started, finished;
    bool shows_progress;
} batch;

/* ---- Where the output goes ---- */

static const char *output_name(util_arena *arena, const char *input, tool_emit emit)
{
    static const char *const suffixes[] = {"elf", "s", "nir"};
    const char *name = strcmp(input, "-") == 0 ? "stdin" : basename(input);
    const char *dot = strrchr(name, '.');
    int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
    return tool_format(arena, "%.*s.%s", length, name, suffixes[emit]);
}

static bool is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static const char *choose_output(util_arena *arena, const tool_call *call, const char *input)
{
    const char *name = output_name(arena, input, call->emit), *output = call->output;
    if (!output)
        return call->emit == TOOL_EMIT_ELF ? name : NULL;
    if (strcmp(output, "-") == 0) {
        if (call->emit == TOOL_EMIT_ELF && call->operand_count > 1)
            tool_wrong_call("several objects cannot go to standard output");
        return NULL;
    }
    if (strcmp(output, "/dev/null") == 0 || (call->operand_count == 1 && !is_folder(output)))
        return output;

    if (!is_folder(output) && mkdir(output, 0777) != 0)
        TOOL_FAIL(arena, "cannot make the folder %s: %m", output);
    return tool_format(arena, "%s/%s", output, name);
}

static int compare_outputs(const void *left, const void *right)
{
    return strcmp(((const job *)left)->output, ((const job *)right)->output);
}

static bool is_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static void refuse_overwriting(util_arena *arena, const job *jobs, unsigned count)
{
    if (!jobs[0].output || strcmp(jobs[0].output, "/dev/null") == 0)
        return;

    job *sorted = memcpy(UTIL_NEW(arena, job, count), jobs, count * sizeof(job));
    qsort(sorted, count, sizeof(job), compare_outputs);
    for (unsigned i = 0; i < count; i++) {
        if (is_same_file(sorted[i].input, sorted[i].output))
            tool_wrong_call("the output would overwrite its input, %s", sorted[i].input);
        if (i && compare_outputs(&sorted[i - 1], &sorted[i]) == 0) {
            tool_wrong_call("%s and %s would both be written to %s", sorted[i - 1].input,
                            sorted[i].input, sorted[i].output);
        }
    }
}

/* ---- Compiling ---- */

static tool_bytes product(util_arena *arena, const tool_results *results, tool_emit emit,
                          bool has_color)
{
    tool_bytes bytes;
    if (emit == TOOL_EMIT_ELF) {
        bytes.data = amd_elf_write(arena, results->items, results->count, &bytes.size);
        return bytes;
    }
    util_text text = {arena};
    for (size_t i = 0; i < results->count; i++) {
        if (emit == TOOL_EMIT_NIR)
            util_printf(&text, "%s", results->items[i]->nir);
        else
            tool_write_listing(&text, results->items[i], has_color);
    }
    return (tool_bytes){text.chars, text.length};
}

static void run_job(util_arena *arena, tepui_compiler *compiler, const tool_call *call, job *work,
                    tool_results *results)
{
    if (setjmp(arena->failure->unwind)) {
        tool_free_results(results);
        work->error = strdup(arena->failure->message);
        return;
    }
    tool_compile_source(arena, compiler, call, tool_read_file(arena, work->input), results);
    if (work->output)
        tool_write_file(arena, work->output, product(arena, results, call->emit, false));
}

static void *run_jobs(void *context)
{
    batch *all = context;
    util_failure failure = {0};
    util_arena arena = {.failure = &failure};
    tepui_compiler *compiler = tepui_compiler_create();
    unsigned count = all->call->operand_count;
    for (unsigned index; (index = all->started++) < count;) {
        run_job(&arena, compiler, all->call, &all->jobs[index], &all->results[index]);
        util_arena_reset(&arena);
        /* The cursor stays at the start, so that a message overwrites this. */
        if (all->shows_progress)
            fprintf(stderr, "%u of %u files\r", ++all->finished, count);
    }
    tepui_compiler_destroy(compiler);
    util_arena_free(&arena);
    return NULL;
}

/* This thread works too, so a thread that cannot start costs only time. */
static void run_batch(util_arena *arena, batch *all)
{
    unsigned wanted = MIN(all->call->jobs, all->call->operand_count) - 1, started = 0;
    pthread_t *threads = UTIL_NEW(arena, pthread_t, wanted);
    while (started < wanted && pthread_create(&threads[started], NULL, run_jobs, all) == 0)
        started++;
    run_jobs(all);
    while (started)
        pthread_join(threads[--started], NULL);
}

/* ---- Reports ---- */

static bool wants_color(const tool_call *call)
{
    const char *refusal = getenv("NO_COLOR");
    if (call->color != TOOL_COLOR_AUTO)
        return call->color == TOOL_COLOR_ALWAYS;
    return isatty(STDOUT_FILENO) && !(refusal && *refusal);
}

/* Returns how many files failed. */
static unsigned print_outcomes(util_arena *arena, const batch *all)
{
    unsigned failures = 0;
    for (unsigned i = 0; i < all->call->operand_count; i++) {
        const job *work = &all->jobs[i];
        if (!all->results[i].count) {
            fprintf(stderr, "tepui: %s\n", work->error ? work->error : strerror(ENOMEM));
            failures++;
        } else if (!work->output) {
            tool_bytes bytes =
                product(arena, &all->results[i], all->call->emit, wants_color(all->call));
            fwrite(bytes.data, 1, bytes.size, stdout);
        }
    }
    fflush(stdout);
    return failures;
}

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int tool_compile(util_arena *arena, const tool_call *call)
{
    unsigned count = call->operand_count;
    batch all = {call, .shows_progress = count > 1 && isatty(STDERR_FILENO)};
    all.jobs = UTIL_NEW(arena, job, count);
    all.results = UTIL_NEW(arena, tool_results, count);
    for (unsigned i = 0; i < count; i++) {
        all.jobs[i] = (job){call->operands[i], choose_output(arena, call, call->operands[i])};
        all.results[i] = (tool_results){call->operands[i]};
    }
    refuse_overwriting(arena, all.jobs, count);

    double start = now_seconds();
    run_batch(arena, &all);
    double seconds = now_seconds() - start;
    if (all.shows_progress)
        fputs("\033[K", stderr);
    unsigned failures = print_outcomes(arena, &all);

    /* Reports stay out of the way of code that goes to standard output. */
    FILE *reports = all.jobs[0].output ? stdout : stderr;
    if (call->wants_statistics)
        tool_print_statistics(reports, call->table_format, all.results, count);
    if (call->compiler.flags & TEPUI_TIME_PASSES)
        tool_print_pass_times(arena, reports, all.results, count);
    fflush(stdout);
    if (count > 1)
        fprintf(stderr, "%u compiled, %u failed, in %.2f s\n", count - failures, failures, seconds);

    for (unsigned i = 0; i < count; i++) {
        tool_free_results(&all.results[i]);
        free(all.jobs[i].error);
    }
    return failures ? TOOL_EXIT_FAILURE : 0;
}
