/* Prints which functions it finds by weak symbol and by dlsym(). The output must not depend on the preload.
 * -DPLUGIN makes a library. The program runs each library that it is given, privately, and needs no MPI. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Init(int *argc, char ***argv) __attribute__((weak));
int MPI_Bcast_c(void) __attribute__((weak)); /* of MPI 4, which Open MPI 4 lacks */
int PMPI_Isendrecv(void) __attribute__((weak));
void GOMP_barrier(void) __attribute__((weak));

static int (*const volatile in_a_table)(void) = MPI_Bcast_c;

static void look_up(const char *where, void *handle)
{
    static const char *const names[] = { "MPI_Init", "MPI_Bcast_c", "PMPI_Isendrecv", "GOMP_barrier",
                                         "puts" };

    printf("%s:", where);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int found = dlsym(handle, names[i]) != NULL;
        printf(" %s", found ? names[i] : dlerror() ? "-" : "no-message");
    }
    puts("");
}

void print_lookups(void)
{
    printf("weak: %d %d %d %d %d\n", MPI_Init != NULL, MPI_Bcast_c != NULL, in_a_table != NULL,
           PMPI_Isendrecv != NULL, GOMP_barrier != NULL);
    look_up("default", RTLD_DEFAULT);
    look_up("next", RTLD_NEXT);
    look_up("program", dlopen(NULL, RTLD_NOW));
    /* Both depend on who is asking. */
    printf("own: %d %d\n", dlsym(RTLD_DEFAULT, "print_lookups") != NULL,
           dlsym(RTLD_NEXT, "print_lookups") != NULL);
}

#ifdef PLUGIN
/* It takes nearly all of the room that glibc keeps for such data. */
static _Thread_local volatile char scratch[1600] __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void touch(void)
{
    scratch[0] = 1;
}
#else
int main(int argc, char **argv)
{
    print_lookups();
    if (MPI_Init)
        MPI_Init(NULL, NULL);
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!plugin)
            return puts(dlerror());
        ((void (*)(void))dlsym(plugin, "print_lookups"))();
    }
    return 0;
}
#endif
