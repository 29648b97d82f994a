/* No way of putting a secret on a command line gets it stored, and ordinary arguments are kept. */
#include "collector/monitor/host/command.h"
#include "collector/monitor/host/settings.h"
#include "launchers/common/words.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

static const char *stored(struct run *run, const char *command)
{
    struct words words = { 0 };
    char packed[1024], *end = packed;

    REQUIRE(words_split(&words, command));
    for (size_t i = 0; i < words.count; i++)
        end = stpcpy(end, words.items[i]) + 1;
    words_free(&words);
    return command_text(run, packed, (size_t)(end - packed));
}

/* V is a name that does not look secret, so only its place gives it away. */
static void test_secrets_are_hidden(void)
{
    static const char *const commands[] = {
        "mpirun -x V=hush app",
        "mpirun -xV=hush app",
        "mpirun --x=V=hush app",
        "mpirun --set-env V=hush app",
        "mpirun --prepend-env V hush app",
        "mpirun -x LD_SDK_KEY=hush app",
        "mpirun --mca mca_base_env_list V=hush app",
        "mpirun -gmca mca_base_env_list 'OMP_NUM_THREADS=2;A;V=a;hush' app",
        "mpirun --mca mca_base_env_list_delimiter + --mca mca_base_env_list PATH=/bin+V=hush app",
        "mpirun --mca site_token hush app",
        "mpirun -x OMPI_MCA_mca_base_env_list=V=hush app",
        "mpiexec -genv V hush app",
        "mpiexec -env V=hush app",
        "mpiexec -genv=V=hush app",
        "mpiexec --env V hush app",
        "srun --export=ALL,OMP_NUM_THREADS=2,V=a,hush app",
        "srun --export V=hush app",
        "flux run --env=V=hush app",
        "mpirun_rsh -np 2 a b V=hush app",
        "aprun -e V=hush app",
        "jsrun -E V=hush app",
        "env -u A V=hush app",
        "env -i -C /tmp --unset A -- V=hush app",
        "env - V=hush app",
        "env 'V=a hush' app",
        "env -S 'V=hush app'",
        "env '-SV=hush app'",
        "env '--split-string=V=hush app'",
        "env a.b=hush app",
        "env PATH=/bin env V=hush app",
        "sudo V=hush app",
        "sh -c 'V=hush app'",
        "bash -lc 'cd x&&export A V=\"a hush\";app'",
        "sh -c 'V=$(echo hush) app'",
        "sh -c 'V=`echo hush` app'",
        "csh -c 'setenv V hush; app'",
        "sh -c 'app --token hush'",
        "sh -c \"sh -c 'V=hush app'\"",
        "sh -c 'V=\"hush'",
        "ssh a 'V=hush app'",
        "docker run -e V=hush image",
        "podman run -eV=hush image",
        "ch-run --set-env=V=hush image",
        "apptainer exec --env OMP_NUM_THREADS=2,V=hush image",
        "bwrap --setenv V hush app",
        "app --password=hush",
        "app --token hush",
        "app -apiKey hush",
        "app --db.pass=hush",
        "app HF_TOKEN=hush",
        "app --aws-secret-access-key hush",
        "lmp -var password hush",
        "app -u me:hush",
        "app https://me:hush@host/x",
        "app --db=postgres://me:a/hush@host",
        "app https://hush@host",
        "app 'https://host/x?a=1&access_token=hush'",
        "app -H 'Authorization: Bearer hush'",
        "app '{\"token\": \"hush\"}'",
        "python -c 'login(password = \"hush\")'",
        "mpirun -x OMP_X=https://me:hush@host app",
    };
    struct run *run = run_new();

    for (size_t i = 0; i < COUNT(commands); i++) {
        CHECK(commands[i], !strstr(stored(run, commands[i]), "hush"));
        CHECK_CONTAINS(commands[i], stored(run, commands[i]), "***");
    }
    run_free(run);
}

static void test_the_rest_is_kept(void)
{
    static const struct {
        const char *command, *want; /* NULL for the same */
    } cases[] = {
        { "app N=5 --max-tokens 9 --keywords=a --bypass x --password-file f https://host/a@b", NULL },
        { "mpirun -x TOKEN -x KMP_AFFINITY=compact,granularity=fine --mca pml ob1 app", NULL },
        { "env -u TOKEN OMP_NUM_THREADS=2 app N=5", NULL },
        { "docker run --env TOKEN image", NULL },
        { "sh -c 'cd \"$HOME\" && OMP_NUM_THREADS=$((N / 2)) app  >log'", NULL },
        { "sh -c 'V=x app \"$@\"'", "sh -c 'V=*** app \"$@\"'" },
        { "srun --export=V=x,LD_PRELOAD=c.so app", "srun '--export=V=***,LD_PRELOAD=c.so' app" },
        { "app ftp://me:x@host/in --token x -n 2", "app 'ftp://***@host/in' --token '***' -n 2" },
    };
    struct run *run = run_new();

    for (size_t i = 0; i < COUNT(cases); i++)
        CHECK_TEXT(cases[i].command, stored(run, cases[i].command),
                   cases[i].want ? cases[i].want : cases[i].command);
    run_free(run);
}

static void test_settings_hold_no_secret(void)
{
    char *const environment[] = { "OMP_PASS=x",
                                  "KMP_AUTH=x",
                                  "OMP_APIKEY=x",
                                  "OMP_URL=ftp://me:x@host",
                                  "SLURM_JOB_NAME=app --token=x",
                                  "OMP_PLACES=cores",
                                  NULL };
    struct run *run = run_new();

    REQUIRE(settings_describe(run, environment) == 0);
    CHECK("only one", run->setting_count == 1 && run_setting(run, "OMP_PLACES"));
    run_free(run);
}

/* Whatever the pieces make, nothing is read out of bounds, and a secret at the end stays hidden. */
static void test_random_commands(void)
{
    static const char *const pieces[] = { "-",   "--",  "-x", "-genv", "--mca", "mca_base_env_list",
                                          "env", "sh",  "-S", "=",     "V",     "PATH",
                                          ",",   " ",   "'",  "\"",    "\\",    "$(",
                                          ")",   "://", "@",  "token", "",      "",
                                          "",    "" };
    unsigned seed = 1;

    for (int round = 0; round < 5000; round++) {
        static const char last[] = "\0app\0--password=hush";
        struct run *run = run_new();
        char words[512], *end = words;

        for (int i = 0; i < 16; i++) {
            const char *piece = pieces[(size_t)rand_r(&seed) % COUNT(pieces)];

            end = stpcpy(end, piece) + (!*piece || rand_r(&seed) % 4 == 0);
        }
        end = mempcpy(end, last, sizeof last);
        const char *text = command_text(run, words, (size_t)(end - words));

        CHECK(text, !strstr(text, "hush"));
        run_free(run);
    }
}

UNIT_MAIN(TEST(test_random_commands), TEST(test_secrets_are_hidden), TEST(test_the_rest_is_kept),
          TEST(test_settings_hold_no_secret))
