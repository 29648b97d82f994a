#include "schema/run/tables/regions.h"

const char *const region_source_names[] = { "rankscope",     "pcontrol",      "nvtx", "kokkos",
                                            "kokkos-kernel", "kokkos-launch", NULL };
