/* The findings for network cards. */
#include "tests/support/diagnosis.h"
#include "tests/support/synthetic_devices.h"

/* Nodes of two sockets, with a card and two ranks on each socket. `used` is the same on every node. */
static struct run *job(int64_t nodes, enum nic_kind kind, const char *const used[4])
{
    struct run *run =
        synthetic_run((struct synthetic){ .nodes = nodes, .hardware = "pack:2 numa:1 core:2 pu:1" });

    synthetic_nics(run, kind, 2, (int[]){ 0, 1 });
    for (int64_t rank = 0; rank < run->world_size; rank++)
        synthetic_rank(run, rank)->used_nics = used[rank % 4];
    return run;
}

static const char *const on_first[] = { "0", "0", "0", "0" }, *const crossed[] = { "1", "1", "0", "0" };

static void test_who_uses_which_card(void)
{
    static const struct {
        const char *name, *want, *used[4];
        int64_t nodes;
    } cases[] = {
        { "the near ones", "", { "0", "0", "1", "1" }, 2 },
        { "all open all", "", { "0-1", "0-1", "0-1", "0-1" }, 2 },
        { "not known", "", { NULL, NULL, NULL, NULL }, 2 },
        { "one node needs no network", "", { "0", "0", "0", "0" }, 1 },
        { "all on the first", "nic-shared nic-far", { "0", "0", "0", "0" }, 2 },
        { "crossed", "nic-far", { "1", "1", "0", "0" }, 2 },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        diagnose(job(cases[i].nodes, NIC_INFINIBAND, cases[i].used));
        CHECK_TEXT(cases[i].name, found_ids(), cases[i].want);
    }
}

static void test_a_second_card_may_be_no_choice(void)
{
    static const struct {
        const char *name, *address, *model;
        int64_t up;
        enum nic_kind kind;
    } cases[] = {
        { "no link", "0000:b0:00.0", NULL, 0, NIC_INFINIBAND },
        { "another port of the first", "0000:a0:00.1", NULL, 1, NIC_INFINIBAND },
        { "another model, as for storage", "0000:b0:00.0", "ConnectX-4 Lx", 1, NIC_INFINIBAND },
        { "Ethernet", "0000:b0:00.0", NULL, 1, NIC_ETHERNET },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job(2, NIC_INFINIBAND, on_first);

        for (struct node *node = run->nodes; node < run->nodes + run->node_count; node++) {
            node->nics[1].address = cases[i].address;
            node->nics[1].model = cases[i].model;
            node->nics[1].up = cases[i].up;
            node->nics[1].kind = cases[i].kind;
        }
        diagnose(run);
        CHECK_TEXT(cases[i].name, found_ids(), "");
    }
}

static void test_each_library_has_its_setting(void)
{
    static const struct {
        const char *library, *want;
        enum nic_kind kind;
    } cases[] = {
        { "Open MPI v4.1.4", "mlx5_0:1", NIC_INFINIBAND },
        { "Open MPI v5.0.3", "FI_CXI_DEVICE_NAME", NIC_SLINGSHOT },
        { "MPI VERSION    : CRAY MPICH version 8.1.28.15", "MPICH_OFI_NIC_POLICY=NUMA", NIC_SLINGSHOT },
        { "Intel(R) MPI Library 2021.12 for Linux* OS", "I_MPI_MULTIRAIL=true", NIC_INFINIBAND },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job(2, cases[i].kind, crossed);

        run->mpi_library = cases[i].library;
        for (int64_t rank = 0; rank < run->world_size; rank++)
            synthetic_set_useful(run, rank, 7.5);
        diagnose(run);
        CHECK(cases[i].library, found("nic-far")->severity == SEVERITY_WARNING);
        CHECK_CONTAINS(cases[i].library, found("nic-far")->launch_line, cases[i].want);
    }
}

static void test_crays_numa_policy_needs_bound_ranks(void)
{
    struct run *run = job(2, NIC_SLINGSHOT, on_first);

    run->mpi_library = "MPI VERSION    : CRAY MPICH version 8.1.28.15";
    for (int64_t rank = 0; rank < run->world_size; rank++)
        synthetic_bind(run, rank, "0-3");
    diagnose(run);
    CHECK_CONTAINS("unbound", found("nic-shared")->launch_line, "MPICH_OFI_NIC_POLICY=BLOCK");
}

static void test_messages_go_past_the_fast_cards(void)
{
    static const struct {
        const char *name;
        int64_t card_bytes;
        bool want;
    } cases[] = {
        { "over Ethernet", SYNTHETIC_MIB, true },
        { "TCP over InfiniBand", SYNTHETIC_GIB, false },
        { "no counters", UNKNOWN, false },
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct run *run = job(2, NIC_INFINIBAND, (const char *[]){ NULL, NULL, NULL, NULL });

        synthetic_send(run, 0, 4, 1000, SYNTHETIC_GIB);
        run->nodes->nics[0].sent_bytes = cases[i].card_bytes;
        run->nodes->nics[1].sent_bytes = 0;
        diagnose(run);
        CHECK(cases[i].name, was_found("nic-idle") == cases[i].want);
    }
}

UNIT_MAIN(TEST(test_who_uses_which_card), TEST(test_a_second_card_may_be_no_choice),
          TEST(test_each_library_has_its_setting), TEST(test_crays_numa_policy_needs_bound_ranks),
          TEST(test_messages_go_past_the_fast_cards))
