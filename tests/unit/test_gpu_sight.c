/* Which GPUs a rank sees and a job is granted. The answers follow each runtime's manual or source. */
#include "collector/monitor/devices/sight.h"
#include "tests/support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GPUS = 4, ALL = 0xf, UNCLEAR = -1 };
enum quirk { PLAIN, MIXED_MODELS, FILES_REVERSED, SECOND_IS_SPLIT, NO_UUIDS, TWO_TILES };

static struct inventory inventory;
static struct gpu_view view;

static void set_variables(const char *variables)
{
    char text[256], *rest = text;

    snprintf(text, sizeof text, "%s", variables);
    for (char *value; (value = strsep(&rest, ";")) != NULL && *value;) {
        const char *name = strsep(&value, "=");
        unsigned i = 0;

        while (i < GPU_VARIABLE_COUNT && strncmp(gpu_variable_names[i], name, strlen(name)) != 0)
            i++;
        REQUIRE(i < GPU_VARIABLE_COUNT);
        view.set |= 1U << i;
        snprintf(view.values[i], GPU_VALUE_BYTES, "%s", value);
    }
}

/* `allowed` are positions. A variable may be named by its first letters. AMD's driver counts backwards here.
 */
static void stage(enum gpu_vendor vendor, enum quirk quirk, unsigned allowed, const char *variables)
{
    inventory = (struct inventory){ .gpu_count = GPUS };
    view = (struct gpu_view){ .has_nvidia = vendor == GPU_NVIDIA };
    for (unsigned i = 0; i < GPUS; i++) {
        struct gpu_device *gpu = &inventory.gpus[i];
        const unsigned back = GPUS - 1 - i;

        *gpu = (struct gpu_device){ .row = blank_gpu,
                                    .location = i << 8,
                                    .product = quirk == MIXED_MODELS && i == 3,
                                    .file = quirk == FILES_REVERSED ? back : i,
                                    .tiles = quirk == TWO_TILES ? 2 : 1 };
        gpu->row.vendor = vendor;
        gpu->row.partitioned = quirk == SECOND_IS_SPLIT && i == 1;
        if (quirk != NO_UUIDS)
            snprintf(gpu->uuid, sizeof gpu->uuid, "GPU-ab%u%ucd-ef", i, i);
        if (gpu->row.partitioned)
            snprintf(gpu->instances[2], UUID_BYTES, "MIG-1234-5678");
        *(vendor == GPU_NVIDIA ? &view.nvidia_files : &view.render_files) |= (uint64_t)(allowed >> i & 1)
                                                                             << gpu->file;
        if (vendor == GPU_AMD && allowed >> back & 1)
            view.kfd_nodes[view.kfd_count++] = (struct kfd_node){
                .unique_id = UINT64_C(0xe850aef0615db970) + back, .location = back << 8, .number = i
            };
    }
    set_variables(variables);
    sight_number_gpus(&inventory, &view);
}

static void test_visible_gpus(void)
{
    static const struct {
        enum gpu_vendor vendor;
        enum quirk quirk;
        unsigned allowed;
        int visible;
        const char *variables;
    } cases[] = {
        { GPU_NVIDIA, PLAIN, ALL, ALL, "" },
        { GPU_NVIDIA, PLAIN, ALL, 0, "CUDA_V=" },
        { GPU_NVIDIA, PLAIN, ALL, 0, "CUDA_V=NoDevFiles" },
        { GPU_NVIDIA, PLAIN, ALL, 0x6, "CUDA_V=2,1" },
        { GPU_NVIDIA, PLAIN, ALL, 0x9, "CUDA_V= 0, 3\r" },
        { GPU_NVIDIA, PLAIN, ALL, 0x5, "CUDA_V=0,2,-1,1" },
        { GPU_NVIDIA, PLAIN, ALL, 0x1, "CUDA_V=0,4,1" },
        { GPU_NVIDIA, PLAIN, ALL, 0x2, "CUDA_V=1," },
        { GPU_NVIDIA, PLAIN, ALL, 0, "CUDA_V=99999999999999999999999" },
        { GPU_NVIDIA, PLAIN, ALL, UNCLEAR, "CUDA_V=0-3" },
        { GPU_NVIDIA, PLAIN, ALL, UNCLEAR, "CUDA_V=1,1" },
        { GPU_NVIDIA, PLAIN, ALL, 0xc, "CUDA_V=GPU-ab33cd-ef,GPU-ab2" },
        { GPU_NVIDIA, PLAIN, ALL, 0, "CUDA_V=GPU-ab" },
        { GPU_NVIDIA, PLAIN, ALL, 0x2, "CUDA_V=1,GPU-ffff,2" },
        { GPU_NVIDIA, NO_UUIDS, ALL, UNCLEAR, "CUDA_V=GPU-ab2" },
        { GPU_NVIDIA, PLAIN, ALL, ALL, "ROCR=1;HIP=1;ZE_A=1" },
        { GPU_NVIDIA, PLAIN, 0xa, 0xa, "" },
        { GPU_NVIDIA, PLAIN, 0xa, 0x8, "CUDA_V=1" },
        { GPU_NVIDIA, PLAIN, 0x8, 0, "CUDA_V=3" },
        { GPU_NVIDIA, PLAIN, 0, 0, "CUDA_V=0" },
        { GPU_NVIDIA, FILES_REVERSED, 0x3, 0x1, "CUDA_V=0" },
        { GPU_NVIDIA, MIXED_MODELS, ALL, UNCLEAR, "CUDA_V=0" },
        { GPU_NVIDIA, MIXED_MODELS, ALL, 0x1, "CUDA_V=0;CUDA_D=PCI_BUS_ID" },
        { GPU_NVIDIA, MIXED_MODELS, ALL, ALL, "CUDA_V=3,2,1,0" },
        { GPU_NVIDIA, MIXED_MODELS, ALL, 0x8, "CUDA_V=GPU-ab3" },
        { GPU_NVIDIA, MIXED_MODELS, 0x7, 0x4, "CUDA_V=2" },
        { GPU_NVIDIA, SECOND_IS_SPLIT, ALL, 0x2, "CUDA_V=MIG-1234-5678" },
        { GPU_NVIDIA, SECOND_IS_SPLIT, ALL, 0x2, "CUDA_V=MIG-GPU-ab11cd-ef/1/0,MIG-GPU-ab11cd-ef/2/0" },
        { GPU_NVIDIA, SECOND_IS_SPLIT, ALL, UNCLEAR, "CUDA_V=MIG-9999" },
        { GPU_NVIDIA, SECOND_IS_SPLIT, 0x2, 0x2, "CUDA_V=MIG-9999" },
        { GPU_NVIDIA, SECOND_IS_SPLIT, ALL, UNCLEAR, "CUDA_V=2;CUDA_D=PCI_BUS_ID" },
        { GPU_AMD, PLAIN, ALL, 0x8, "ROCR=0" },
        { GPU_AMD, PLAIN, ALL, 0, "ROCR=" },
        { GPU_AMD, PLAIN, ALL, 0x4, "ROCR=1,1,2" },
        { GPU_AMD, PLAIN, ALL, 0x6, "HIP=1,1,2" },
        { GPU_AMD, PLAIN, ALL, 0x4, "ROCR=gpu-E850AEF0615DB972" },
        { GPU_AMD, PLAIN, ALL, 0x4, "ROCR=3,1;HIP=1" },
        { GPU_AMD, PLAIN, ALL, 0x1, "ROCR=3,1;CUDA_V=0" },
        { GPU_AMD, PLAIN, ALL, 0x4, "HIP=1;CUDA_V=0" },
        { GPU_AMD, PLAIN, ALL, 0, "ROCR=2;CUDA_V=2" },
        { GPU_AMD, PLAIN, ALL, UNCLEAR, "HIP=" },
        { GPU_AMD, PLAIN, ALL, UNCLEAR, "CUDA_V=" },
        { GPU_AMD, PLAIN, 0x3, 0x2, "ROCR=0" },
        { GPU_INTEL, PLAIN, ALL, 0x6, "ZE_A=1,2" },
        { GPU_INTEL, PLAIN, ALL, ALL, "ZE_A=" },
        { GPU_INTEL, TWO_TILES, ALL, 0x9, "ZE_A=1,6;ZE_F=FLAT" },
        { GPU_INTEL, TWO_TILES, ALL, 0x6, "ZE_A=1.1,2;ZE_F=COMPOSITE" },
        { GPU_INTEL, TWO_TILES, ALL, UNCLEAR, "ZE_A=1" },
        { GPU_INTEL, TWO_TILES, ALL, UNCLEAR, "ZE_A=1.1;ZE_F=FLAT" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        stage(cases[i].vendor, cases[i].quirk, cases[i].allowed, cases[i].variables);
        const struct sight sight = sight_of(&inventory, &view);
        CHECK_NEAR(cases[i].variables, sight.is_known ? (int)sight.visible : UNCLEAR, cases[i].visible, 0);
        CHECK_NEAR(cases[i].variables, sight.allowed, cases[i].allowed, 0);
    }
}

static void test_what_cannot_be_told_is_unknown(void)
{
    stage(GPU_NVIDIA, PLAIN, ALL, "CUDA_V=0");
    view.cut = view.set;
    CHECK("a value that was cut", !sight_of(&inventory, &view).is_known);
    stage(GPU_INTEL, PLAIN, ALL, "ZE_A=0");
    view.cut = view.set;
    CHECK("a mask that was cut", !sight_of(&inventory, &view).is_known);
    stage(GPU_NVIDIA, PLAIN, ALL, "");
    inventory.gpus[2].file = UNKNOWN;
    CHECK("a file of no known GPU", !sight_of(&inventory, &view).is_known);
    stage(GPU_NVIDIA, PLAIN, 0, "");
    view.has_nvidia = false;
    CHECK("no driver", !sight_of(&inventory, &view).is_known);
}

static void test_grants(void)
{
    static const struct {
        enum gpu_vendor vendor;
        enum quirk quirk;
        unsigned allowed;
        int count, granted; /* count is what the scheduler says */
        const char *variables;
    } cases[] = {
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, UNCLEAR, "CUDA_V=0" },
        { GPU_NVIDIA, PLAIN, 0x6, UNKNOWN, 0x6, "" },
        { GPU_NVIDIA, PLAIN, 0, UNKNOWN, 0, "" },
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, 0xa, "SLURM_JOB=1,3" },
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, 0xa, "SLURM_JOB=1,3;SLURM_STEP_I=4294967290" },
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, UNCLEAR, "SLURM_JOB=1,3;SLURM_STEP_I=0" },
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, 0x1, "SLURM_JOB=1,3;SLURM_STEP_I=0;SLURM_STEP_G=0" },
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, UNCLEAR, "SLURM_STEP_G=1,7" },
        { GPU_NVIDIA, PLAIN, ALL, UNKNOWN, UNCLEAR, "SLURM_STEP_G=NoDevFiles" },
        { GPU_NVIDIA, PLAIN, 0x2, UNKNOWN, 0x7, "SLURM_STEP_G=0,1,2" },
        { GPU_NVIDIA, FILES_REVERSED, 0x8, UNKNOWN, 0x8, "SLURM_STEP_G=0" },
        { GPU_NVIDIA, FILES_REVERSED, 0x6, UNKNOWN, 0x6, "SLURM_STEP_G=0,1,2" },
        { GPU_NVIDIA, MIXED_MODELS, ALL, UNKNOWN, UNCLEAR, "SLURM_STEP_G=0" },
        { GPU_NVIDIA, MIXED_MODELS, ALL, UNKNOWN, ALL, "SLURM_STEP_G=0,1,2,3" },
        { GPU_NVIDIA, SECOND_IS_SPLIT, ALL, UNKNOWN, UNCLEAR, "SLURM_STEP_G=0,1,2,3" },
        { GPU_AMD, PLAIN, ALL, UNKNOWN, 0x8, "SLURM_STEP_G=0" },
        { GPU_NVIDIA, PLAIN, ALL, 4, ALL, "CUDA_V=0" },
        { GPU_NVIDIA, PLAIN, ALL, 2, 0xc, "CUDA_V=2,3" },
        { GPU_NVIDIA, PLAIN, ALL, 2, UNCLEAR, "CUDA_V=2" },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct grant grant = { 0 };

        stage(cases[i].vendor, cases[i].quirk, cases[i].allowed, cases[i].variables);
        const struct sight sight = sight_of(&inventory, &view);
        grant_add(&grant, &inventory, &view);
        grant_by_count(&grant, sight.allowed, sight.visible, cases[i].count);
        CHECK_NEAR(cases[i].variables, grant.decided == ALL ? (int)grant.granted : UNCLEAR, cases[i].granted,
                   0);
    }
}

static void test_no_value_shows_more_than_the_cgroup_allows(void)
{
    static const char *const pieces[] = { ",", ",", "0",    "1",   "3",    " ",   ".",
                                          "-", "/", "GPU-", "ab1", "MIG-", "\xff" };
    unsigned short seed[3] = { 1, 5, 0 };

    for (int round = 0; round < 5000; round++) {
        stage((enum gpu_vendor)(round % 3), (enum quirk)(nrand48(seed) % 6), (unsigned)(nrand48(seed) & ALL),
              "");
        view.set = (uint32_t)nrand48(seed);
        for (size_t i = 0; i < GPU_VARIABLE_COUNT; i++)
            for (int length = 0, end = (int)(nrand48(seed) % 12); length < end;)
                length +=
                    snprintf(view.values[i] + length, 8, "%s", pieces[(size_t)nrand48(seed) % COUNT(pieces)]);
        const struct sight sight = sight_of(&inventory, &view);
        CHECK("random values", !(sight.visible & ~sight.allowed));
    }
}

UNIT_MAIN(TEST(test_visible_gpus), TEST(test_what_cannot_be_told_is_unknown), TEST(test_grants),
          TEST(test_no_value_shows_more_than_the_cgroup_allows))
