/* The little that the monitor itself reads of an executable or library: its build id, its segments, and where
 * its functions begin. It uses pread() and checks every value, so a damaged or shrinking file does no harm.
 */
#ifndef COLLECTOR_MONITOR_CODE_MODULE_FILE_H
#define COLLECTOR_MONITOR_CODE_MODULE_FILE_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_SEGMENTS = 16, MAX_BUILD_ID_BYTES = 64 };

struct module_file {
    int fd;
    char build_id[2 * MAX_BUILD_ID_BYTES + 1]; /* in hexadecimal; empty if it has none */
    struct segment {
        uint64_t offset, address, size;
    } segments[MAX_SEGMENTS];
    size_t segment_count;
    uint64_t unwind_index;            /* the address of .eh_frame_hdr, or 0 */
    uint64_t sections, section_count; /* the offset of their headers */
};

/* Addresses here are the linker's: those of a process, less its load bias. */
struct extent_of_code {
    uint64_t start, end;
};

/* False if `fd` is no 64-bit ELF file. The caller keeps the descriptor open. */
bool module_file_read(struct module_file *file, int fd);

/* The address of the byte at `offset` in the file. False if it is not loaded. */
bool module_file_address(const struct module_file *file, uint64_t offset, uint64_t *address);

/* Whether the file still has the build id that was read. */
bool module_file_has_build_id(const struct module_file *file);

/* The function that holds `address`: by the unwinding tables, which a stripped file has too, or else by the
 * symbols. If neither knows, the result is false and the extent is the gap between known functions. */
bool module_file_function(const struct module_file *file, uint64_t address, struct extent_of_code *function);

#endif
