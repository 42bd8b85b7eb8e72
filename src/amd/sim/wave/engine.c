/* An engine's life and its helper threads. The dispatching thread starts alone and calls the
 * helpers only once a dispatch has proved long enough to be worth waking them. */
#include "amd/sim/wave/engine.h"

#include <fenv.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

#include "amd/sim/watch/watch.h"
#include "amd/sim/wave/footprint.h"
#include "amd/sim/wave/profile.h"
#include "amd/sim/wave/timing.h"

static const sim_kernels *best_kernels(sim_host_vectors limit)
{
#ifdef __x86_64__
    bool has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
    bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd");
    if (has_avx2 && has_avx512 && limit == SIM_VECTORS_BEST)
        return &sim_kernels_avx512;
    if (has_avx2 && limit != SIM_VECTORS_PORTABLE)
        return &sim_kernels_avx2;
#endif
    return &sim_kernels_portable;
}

static uint32_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (uint32_t)CPU_COUNT(&cores);
}

static void *allocate_aligned(size_t size)
{
    void *memory = aligned_alloc(64, size);
    return memory ? memset(memory, 0, size) : NULL;
}

static bool prepare_strict(sim_engine *engine)
{
    engine->footprint = sim_footprint_create();
    engine->garbage = malloc(SIM_GARBAGE_DWORDS * sizeof *engine->garbage);
    if (!engine->footprint || !engine->garbage)
        return false;

    engine->workers->random = engine->options.seed;
    for (size_t i = 0; i < SIM_GARBAGE_DWORDS; i++)
        engine->garbage[i] = sim_random(engine->workers);
    for (uint32_t i = 0; i < engine->options.threads; i++) {
        engine->workers[i].pages = calloc(1, sizeof(sim_page_cache));
        if (!engine->workers[i].pages)
            return false;
    }
    return true;
}

sim_engine *sim_engine_create(const sim_engine_options *options)
{
    uint32_t threads = options->threads ? options->threads : usable_cores();
    sim_engine *engine = allocate_aligned(sizeof *engine);
    sim_worker *workers = allocate_aligned(threads * sizeof *workers);
    if (!engine || !workers) {
        free(engine);
        free(workers);
        return NULL;
    }
    engine->options = *options;
    engine->options.threads = threads;
    engine->kernels = best_kernels(options->vectors);
    engine->workers = workers;
    engine->started_threads = 1;
    pthread_mutex_init(&engine->translation_lock, NULL);
    pthread_mutex_init(&engine->lock, NULL);
    pthread_cond_init(&engine->work_posted, NULL);
    pthread_cond_init(&engine->work_done, NULL);
    for (uint32_t i = 0; i < threads; i++) {
        workers[i].engine = engine;
        workers[i].transfers = engine->kernels->transfers;
        workers[i].index = i;
    }
    if ((options->strict && !prepare_strict(engine)) ||
        (options->findings_path && !(engine->watch = sim_watch_create(threads)))) {
        sim_engine_destroy(engine);
        return NULL;
    }
    return engine;
}

static void free_worker(sim_worker *worker)
{
    for (size_t i = 0; i < SIM_MAX_RESIDENT_GROUPS && worker->groups[i]; i++) {
        free(worker->groups[i]->storage);
        free(worker->groups[i]->watch);
        free(worker->groups[i]);
    }
    free(worker->pages);
    free(worker->profile);
}

void sim_engine_destroy(sim_engine *engine)
{
    if (!engine)
        return;
    pthread_mutex_lock(&engine->lock);
    engine->closing = true;
    pthread_cond_broadcast(&engine->work_posted);
    pthread_mutex_unlock(&engine->lock);
    for (uint32_t i = 1; i < engine->started_threads; i++)
        pthread_join(engine->workers[i].thread, NULL);

    for (uint32_t i = 0; i < engine->options.threads; i++)
        free_worker(&engine->workers[i]);
    for (size_t i = 0; i < SIM_PROGRAM_SLOTS; i++)
        sim_program_destroy(engine->programs[i]);
    util_arena_free(&engine->translation_arena);
    sim_footprint_destroy(engine->footprint);
    sim_watch_destroy(engine->watch);
    pthread_mutex_destroy(&engine->translation_lock);
    pthread_mutex_destroy(&engine->lock);
    pthread_cond_destroy(&engine->work_posted);
    pthread_cond_destroy(&engine->work_done);
    free(engine->garbage);
    free(engine->workers);
    free(engine);
}

/* The kernels assume the host's default rounding and denormals, whatever the program has set. */
static void take_part(sim_worker *worker)
{
    const sim_engine *engine = worker->engine;
    memset(worker->spans, 0, sizeof worker->spans);
    if (worker->pages)
        memset(worker->pages, 0, sizeof *worker->pages);
    worker->random = (engine->options.seed * 0x9e3779b97f4a7c15U + engine->run_serial) << 8;
    worker->random += worker->index;
    sim_random(worker);

    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    if (!setjmp(worker->unwind))
        sim_worker_run(worker);
    fesetenv(&saved);
}

static void *run_helper(void *argument)
{
    sim_worker *worker = argument;
    sim_engine *engine = worker->engine;
    uint64_t joined = 0;
    pthread_mutex_lock(&engine->lock);
    while (!engine->closing) {
        if (engine->posted_serial <= joined || worker->index >= engine->worker_count) {
            pthread_cond_wait(&engine->work_posted, &engine->lock);
            continue;
        }
        joined = engine->posted_serial;
        engine->busy_helpers++;
        pthread_mutex_unlock(&engine->lock);
        take_part(worker);
        pthread_mutex_lock(&engine->lock);
        if (--engine->busy_helpers == 0)
            pthread_cond_signal(&engine->work_done);
    }
    pthread_mutex_unlock(&engine->lock);
    return NULL;
}

/* A thread that cannot start is no error, as the others claim its groups. */
static void start_helpers(sim_engine *engine)
{
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (engine->started_threads < engine->worker_count) {
        sim_worker *worker = &engine->workers[engine->started_threads];
        if (pthread_create(&worker->thread, NULL, run_helper, worker))
            break;
        engine->started_threads++;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

void sim_engine_call_helpers(sim_engine *engine)
{
    if (engine->worker_count == 1 || engine->next_group >= engine->launch.group_count)
        return;
    pthread_mutex_lock(&engine->lock);
    if (engine->started_threads < engine->worker_count)
        start_helpers(engine);
    engine->posted_serial = engine->run_serial;
    pthread_cond_broadcast(&engine->work_posted);
    pthread_mutex_unlock(&engine->lock);
}

static void dismiss_helpers(sim_engine *engine)
{
    pthread_mutex_lock(&engine->lock);
    engine->posted_serial = 0;
    while (engine->busy_helpers)
        pthread_cond_wait(&engine->work_done, &engine->lock);
    pthread_mutex_unlock(&engine->lock);
}

static void run_groups(sim_engine *engine)
{
    engine->program = sim_program_find(engine, &engine->launch.key);
    if (!engine->program) {
        sim_engine_stop(engine, SIM_DISPATCH_FAULT, "host-memory", "out of memory");
        return;
    }
    engine->run_serial++;
    engine->next_group = 0;
    engine->worker_count = MIN(engine->options.threads, engine->launch.group_slots);
    for (uint32_t i = 0; i < engine->worker_count; i++)
        engine->workers[i].tally = (sim_tally){0};
    take_part(engine->workers);
    dismiss_helpers(engine);
    if (engine->options.statistics)
        sim_timing_add_up(engine, &engine->result->statistics);
    if (engine->options.profile_path && !engine->stage)
        sim_profile_write(engine);
}

/* A dispatch begins and ends just as a draw does. */
void sim_engine_begin_draw(sim_engine *engine, const sim_dispatch *common,
                           sim_dispatch_result *result)
{
    *result = (sim_dispatch_result){.status = SIM_DISPATCH_DONE};
    engine->dispatch = common;
    engine->result = result;
    engine->stage = NULL;
    engine->launch.first_serial = 0;
    engine->serial++;
    engine->stopped = false;
    if (engine->footprint)
        sim_footprint_reset(engine->footprint);
    if (engine->watch)
        sim_watch_reset(engine->watch);
}

bool sim_engine_run_stage(sim_engine *engine, const sim_stage *stage, sim_stage_wave *waves,
                          uint32_t count, uint32_t group_waves)
{
    engine->stage = stage;
    engine->stage_waves = waves;
    if (!engine->stopped && count && sim_launch_prepare_stage(engine, count, group_waves)) {
        run_groups(engine);
        engine->launch.first_serial += engine->launch.group_count;
    }
    return !engine->stopped;
}

void sim_engine_end_draw(sim_engine *engine)
{
    if (engine->footprint)
        engine->result->pages = sim_footprint_pages(engine->footprint, &engine->result->page_count);
}

void sim_engine_dispatch(sim_engine *engine, const sim_dispatch *dispatch,
                         sim_dispatch_result *result)
{
    sim_engine_begin_draw(engine, dispatch, result);
    if (sim_launch_prepare(engine) && engine->launch.group_count)
        run_groups(engine);
    sim_engine_end_draw(engine);
}
