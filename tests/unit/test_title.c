/* A run is titled by its program, or by the script that an interpreter ran. */
#include "analyzer/title.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static void test_titles(void)
{
    static const char *const cases[][3] = {
        { "lmp", "lmp -in in.melt", "lmp" },
        { "python3", "python3 solve.py -n 4", "solve.py" },
        { "python3.11", "/usr/bin/python3.11 '/home/a b/solve.py'", "solve.py" },
        { "python3", "python3 -u -X dev -W ignore -Wdefault solve.py", "solve.py" },
        { "python3", "python3 --check-hash-based-pycs never -- solve.py", "solve.py" },
        { "python", "python -m ocean.model input.py", "ocean.model" },
        { "python", "python -um ocean", "ocean" },
        { "python", "python -mocean", "ocean" },
        { "python3", "python3 -m mpi4py solve.py", "solve.py" },
        { "python3", "python3 -m mpi4py -rc threads=False solve.py", "solve.py" },
        { "python3", "python3 -m mpi4py.futures -m ocean", "ocean" },
        { "python3", "python3 -m cProfile -o out.prof solve.py", "solve.py" },
        { "python3", "python3 -m mpi4py -c pass", "python3" },
        { "python3", "python3 -c 'import x' data.py", "python3" },
        { "python3", "python3 - data.py", "python3" },
        { "python3", "python3 -X", "python3" },
        { "python3", "python3 'cut short", "python3" },
        { "python3", NULL, "python3" },
        { "pythonic", "pythonic input", "pythonic" },
        { "julia", "julia --project=. -t 4 -O3 --sysimage fast.so heat.jl", "heat.jl" },
        { "perl", "perl -I lib -Mwarnings sum.pl", "sum.pl" },
        { "ruby", "ruby -r mpi sum.rb", "sum.rb" },
        { "R", "/usr/lib/R/bin/exec/R --no-echo --no-restore --file=fit.R --args 3", "fit.R" },
        { "R", "R --vanilla -f fit.R", "fit.R" },
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *title = title_of(cases[i][0], cases[i][1]);

        CHECK_TEXT(cases[i][1] ? cases[i][1] : "no command", title, cases[i][2]);
        free(title);
    }
    REQUIRE(!title_of(NULL, "python3 solve.py"));
}

UNIT_MAIN(TEST(test_titles))
