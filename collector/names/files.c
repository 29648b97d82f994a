/* A module's file and its separate debug file, which is sought where gdb seeks it. Nothing here asks a
 * debuginfod server, as libdwfl's own search would. */
#include "collector/names/names.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUG_ROOT "/usr/lib/debug"
enum { MAX_BUILD_ID_BYTES = 64 };

/* What tells the right debug file from one of another build. */
struct wanted {
    const unsigned char *build_id;
    ssize_t build_id_bytes;
    GElf_Word checksum;
};

Elf_Scn *section_named(Elf *elf, const char *name)
{
    GElf_Shdr header;
    size_t names;

    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        const char *its = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

        if (its && header.sh_type != SHT_NOBITS && strcmp(its, name) == 0)
            return section;
    }
    return NULL;
}

/* The CRC-32 that .gnu_debuglink holds. */
static uint32_t checksum_of(int fd)
{
    static unsigned char bytes[1 << 16];
    uint32_t table[256], sum = UINT32_MAX;

    for (uint32_t i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    for (ssize_t length; (length = read(fd, bytes, sizeof bytes)) > 0;)
        for (ssize_t i = 0; i < length; i++)
            sum = table[(sum ^ bytes[i]) & 0xff] ^ sum >> 8;
    return ~sum;
}

static bool matches(const struct wanted *wanted, Elf *elf, int fd)
{
    const void *build_id;

    if (wanted->build_id_bytes <= 0)
        return checksum_of(fd) == wanted->checksum;
    return dwelf_elf_gnu_build_id(elf, &build_id) == wanted->build_id_bytes
           && memcmp(build_id, wanted->build_id, (size_t)wanted->build_id_bytes) == 0;
}

__attribute__((format(printf, 2, 3))) static Elf *open_if_wanted(const struct wanted *wanted,
                                                                 const char *format, ...)
{
    char path[2 * sizeof((struct module_files *)NULL)->path];
    struct stat status;
    va_list args;

    va_start(args, format);
    vsnprintf(path, sizeof path, format, args);
    va_end(args);
    const int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NONBLOCK) : -1;
    Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);

    if (elf && matches(wanted, elf, fd))
        return elf;
    elf_end(elf);
    if (fd >= 0)
        close(fd);
    return NULL;
}

static Elf *find_by_build_id(const struct wanted *wanted)
{
    char digits[2 * MAX_BUILD_ID_BYTES + 1];

    if (wanted->build_id_bytes < 2 || wanted->build_id_bytes > MAX_BUILD_ID_BYTES)
        return NULL;
    for (ssize_t i = 0; i < wanted->build_id_bytes; i++)
        snprintf(digits + 2 * i, 3, "%02x", wanted->build_id[i]);
    return open_if_wanted(wanted, DEBUG_ROOT "/.build-id/%.2s/%s.debug", digits, digits + 2);
}

static Elf *find_debug_file(const struct module_files *files)
{
    static const char *const places[][2] = { { "", "" }, { "", ".debug/" }, { DEBUG_ROOT, "" } };
    const int directory = (int)(basename(files->path) - files->path);
    struct wanted wanted = { 0 };

    wanted.build_id_bytes = dwelf_elf_gnu_build_id(files->own, (const void **)&wanted.build_id);
    const char *link = dwelf_elf_gnu_debuglink(files->own, &wanted.checksum);
    Elf *found = find_by_build_id(&wanted);

    for (size_t i = 0; link && !found && i < sizeof places / sizeof *places; i++) {
        const bool is_itself = i == 0 && strcmp(link, files->path + directory) == 0;

        found = is_itself ? NULL
                          : open_if_wanted(&wanted, "%s%.*s%s%s", places[i][0], directory, files->path,
                                           places[i][1], link);
    }
    return found;
}

bool module_files_open(struct module_files *files, int fd)
{
    char link[32];

    *files = (struct module_files){ .own = elf_begin(fd, ELF_C_READ_MMAP, NULL) };
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    (void)!readlink(link, files->path, sizeof files->path - 1);
    if (files->own && !(section_named(files->own, ".symtab") && section_named(files->own, ".debug_info")))
        files->debug = find_debug_file(files);
    return files->own != NULL;
}
