/* Kokkos names a kernel that has no label after its functor's type, and its tag's: "N2md5ForceE/N2md4HalfE".
 */
#ifndef ANALYZER_CODE_KERNEL_NAME_H
#define ANALYZER_CODE_KERNEL_NAME_H

/* "md::Force/md::Half", for the caller to free. NULL for any other name, or without the C++ library. */
char *kernel_name(const char *recorded);

#endif
