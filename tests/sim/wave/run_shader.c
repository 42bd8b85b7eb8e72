/* run_shader CODE DATA SETTING...: runs one dispatch for harness.py, which gives the settings in
 * the order below. It rewrites DATA, and prints the rule, the message and the statistics. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

/* Returns the size of the file. */
static size_t transfer(const char *path, const sim_span *span, size_t size_to_write)
{
    FILE *file = fopen(path, size_to_write ? "wb" : "rb");
    if (!file)
        abort();
    size_t size = size_to_write ? fwrite(span->host, 1, size_to_write, file)
                                : fread(span->host, 1, span->size_bytes, file);
    fclose(file);
    return size;
}

static uint32_t next(char ***arguments)
{
    return strtoul(*(*arguments)++, NULL, 10);
}

static sim_engine_options read_settings(char **arguments, sim_dispatch *dispatch)
{
    dispatch->rsrc1 = next(&arguments);
    dispatch->rsrc2 = next(&arguments);
    dispatch->tmpring_size = next(&arguments);
    dispatch->wave32 = next(&arguments);
    for (unsigned i = 0; i < 3; i++) {
        dispatch->group_end[i] = next(&arguments);
        dispatch->threads[i] = next(&arguments);
        dispatch->last_threads[i] = next(&arguments);
    }
    sim_engine_options options = {.gpu = amd_gpus, .shader_engines = 1, .statistics = true};
    options.strict = next(&arguments);
    options.seed = next(&arguments);
    options.threads = next(&arguments);
    options.step_limit = next(&arguments);
    return options;
}

int main(int argc, char **argv)
{
    rig r;
    rig_open(&r);
    r.spans[RIG_CODE].size_bytes = transfer(argv[1], &r.spans[RIG_CODE], 0);
    size_t data_bytes = transfer(argv[2], &r.spans[RIG_DATA], 0);
    sim_engine_options options = read_settings(argv + 3, &r.dispatch);

    sim_engine *engine = sim_engine_create(&options);
    sim_dispatch_result result;
    sim_engine_dispatch(engine, &r.dispatch, &result);
    printf("%s\n%s\n", result.rule ? result.rule : "", result.message);
    for (unsigned i = 0; i < SIM_CLASS_COUNT; i++)
        printf("%" PRIu64 " ", result.statistics.executed[i]);
    printf("%" PRIu64 " %" PRIu64 "\n", result.statistics.waves, result.statistics.cycles);

    transfer(argv[2], &r.spans[RIG_DATA], data_bytes);
    sim_engine_destroy(engine);
    rig_close(&r);
    return 0;
}
