/* Calls the functions of the C library that we wrap, with no MPI. It prints what they gave, and exits with 7.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static void *use_a_file(void *unused)
{
    char line[16] = "";
    FILE *file = fopen("any_libc.txt", "w+");

    if (!file)
        return unused;
    fputs("written", file);
    rewind(file);
    printf("read back: %s\n", fgets(line, sizeof line, file));
    printf("%zd bytes\n", pread(fileno(file), line, sizeof line, 0));
    fclose(file);
    return unused;
}

int main(void)
{
    pthread_t thread;
    int status = 0;

    printf("dlsym: %d %d\n", dlsym(RTLD_DEFAULT, "puts") != NULL, dlsym(RTLD_DEFAULT, "MPI_Init") != NULL);
    if (pthread_create(&thread, NULL, use_a_file, NULL) == 0)
        pthread_join(thread, NULL);
    usleep(1000);
    fflush(stdout);
    if (fork() == 0)
        _exit(7);
    wait(&status);
    return WEXITSTATUS(status);
}
