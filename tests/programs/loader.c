/* loader LIBRARY...: loads each privately, as Python does, and then calls its main(). Needs no MPI. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int (*mains[8])(int argc, char **argv);
    int count = 0, status = 0;

    for (; count + 1 < argc && count < 8; count++) {
        void *library = dlopen(argv[count + 1], RTLD_NOW | RTLD_LOCAL);
        if (!library || !(mains[count] = dlsym(library, "main"))) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
    }
    for (int i = 0; i < count && !status; i++)
        status = mains[i](1, argv);
    return status;
}
