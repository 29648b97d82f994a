/* The monitor's part in samples and names, apart from the kernel and from elfutils. */
#include "collector/monitor/code/modules.h"
#include "collector/monitor/code/plain_name.h"
#include "collector/monitor/member.h"
#include "tests/support/unit.h"

#include <fcntl.h>
#include <link.h>
#include <stdlib.h>

#include <sys/mman.h>
#include <sys/sendfile.h>

static void test_names_are_plain(void)
{
    static const struct {
        const char *symbol;
        bool may_be_fortran;
        const char *want;
    } cases[] = {
        { "dense.constprop.0.cold", false, "dense" },
        { "step._omp_fn.1", false, "step" },
        { ".omp_outlined..3", false, ".omp_outlined..3" },
        { "memcpy@GLIBC_2.14", false, "memcpy" },
        { "_ZN9LAMMPS_NS9PairLJCut7computeEii", false, "LAMMPS_NS::PairLJCut::compute" },
        { "_ZNK4Grid4sizeEv.isra.0", false, "Grid::size" },
        { "_ZN12_GLOBAL__N_15relaxEPFvdE", false, "(anonymous namespace)::relax" },
        { "_Z3sumIdESt6vectorIT_SaIS1_EES1_", false, "sum<double>" },
        { "_ZN4GridclEi", false, "Grid::operator()" },
        { "_ZlsIiEvR4GridT_", false, "operator<< <int>" },
        { "_Znwm", false, "operator new" },
        { "_ZZ4mainENKUliE_clEi", false, "main::{lambda(int)#1}::operator()" },
        { "_Z4nameB5cxx11v", false, "name" },
        { "_ZNSt8_Rb_treeIiSt4pairIKiSt6vectorIdSaIdEEESt10_Select1stIS5_ESt4lessIiESaIS5_EE5clearEv", false,
          "std::_Rb_tree<int, std::pair<>, std::_Select1st<>, std::less<>, std::allocator<> >::clear" },
        { "_Zbroken", false, "_Zbroken" },
        { "__fft_scalar_MOD_cft_1z", true, "fft_scalar::cft_1z" },
        { "fft_scalar_mp_cft_1z_", false, "fft_scalar::cft_1z" },
        { "_QMoceanPadvect", false, "ocean::advect" },
        { "h_psi__", true, "h_psi_" },
        { "count_", false, "count_" },
        { "MAIN__", true, "MAIN__" },
    };
    char name[MAX_NAME_BYTES];

    for (size_t i = 0; i < COUNT(cases); i++) {
        plain_name(cases[i].symbol, cases[i].may_be_fortran, name);
        CHECK_TEXT(cases[i].symbol, name, cases[i].want);
    }
}

static void test_a_full_tally_keeps_the_hot_and_admits_the_late(void)
{
    struct sample_tally tally = { 0 };
    struct function_samples hottest[LISTED_FUNCTIONS];

    for (int i = 0; i < 50; i++)
        tally_add(&tally, 7, 1);
    for (place_id cold = 100; cold < 5100; cold++)
        tally_add(&tally, cold, 1);
    for (int i = 0; i < 20; i++)
        tally_add(&tally, 9000, 4);
    tally_add(&tally, NO_PLACE, 1);
    CHECK("bounded", tally.count <= TALLY_FUNCTIONS && tally_hottest(&tally, hottest) == LISTED_FUNCTIONS);
    CHECK("late", hottest[0].place == 9000 && hottest[0].periods == 80);
    CHECK("early", hottest[1].place == 7 && hottest[1].periods == 50);
    CHECK("none is lost from the total", tally.periods == 5131 && tally.samples == 5071);
    free(tally.functions);
}

/* One library is known to have come at 10 and the next at 20. A third took their place between 30 and 40. */
static void test_an_address_belongs_to_the_module_of_its_time(void)
{
    static const int64_t times[][2] = { { 10, 10 }, { 20, 20 }, { 30, 40 } };
    static const struct {
        const char *name;
        int64_t at_ns;
        int module;
    } cases[] = { { "before all", 5, -1 },
                  { "first", 15, 0 },
                  { "second", 25, 1 },
                  { "either", 35, -1 },
                  { "third", 45, 2 } };
    struct node_module modules[COUNT(times)];
    struct mappings mappings = { 0 };

    for (size_t i = 0; i < COUNT(times); i++)
        mappings_add(&mappings, (struct mapping){ 0x1000, 0x2000, 0, &modules[i], times[i][0], times[i][1] });
    for (size_t i = 0; i < COUNT(cases); i++) {
        const struct mapping *found = mappings_find(&mappings, 0x1800, cases[i].at_ns, cases[i].at_ns);

        CHECK(cases[i].name, (found ? found->module - modules : -1) == cases[i].module);
    }
    free(mappings.items);
}

/* This program's own file, first whole and then with its headers damaged and its end cut off. */
static void test_a_damaged_module_does_no_harm(void)
{
    const int own = open("/proc/self/exe", O_RDONLY), copy = memfd_create("module", 0);
    const uint64_t start = (uintptr_t)tally_add - _r_debug.r_map->l_addr;
    struct extent_of_code function;
    struct module_file file;

    REQUIRE(own >= 0 && copy >= 0 && module_file_read(&file, own));
    CHECK("whole", module_file_function(&file, start + 5, &function) && function.start == start);
    file.unwind_index = 0;
    CHECK("by its symbols", module_file_function(&file, start + 5, &function) && function.start == start);
    for (int round = 0; round < 100; round++) {
        REQUIRE(lseek(copy, 0, SEEK_SET) == 0 && sendfile(copy, own, &(off_t){ 0 }, 1 << 16) > 0);
        for (int i = 0; i < 12; i++)
            REQUIRE(pwrite(copy, &(char){ (char)lrand48() }, 1, lrand48() % 1024) == 1);
        if (!module_file_read(&file, copy))
            continue;
        module_file_function(&file, start, &function);
        CHECK("the extent holds the address", function.start <= start && start < function.end);
    }
    close(own);
    close(copy);
}

UNIT_MAIN(TEST(test_names_are_plain), TEST(test_a_full_tally_keeps_the_hot_and_admits_the_late),
          TEST(test_an_address_belongs_to_the_module_of_its_time), TEST(test_a_damaged_module_does_no_harm))
