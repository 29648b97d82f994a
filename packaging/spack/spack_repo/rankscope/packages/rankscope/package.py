from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import depends_on, license, requires, variant, version


class Rankscope(CMakePackage):
    """Records any MPI job through a preloaded library, and shows where its ranks ran,
    how evenly, what it wasted and what to change."""

    # The source is the clone that holds this file.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("papi", default=True, description="Read hardware counters with PAPI")

    requires("platform=linux")

    # No MPI: one build serves them all.
    depends_on("c", type="build")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("elfutils")
    depends_on("hwloc@2.1:")
    depends_on("libyaml")
    depends_on("metis@5:")
    depends_on("sqlite@3.26:")
    depends_on("yajl@2:")
    depends_on("papi", when="+papi")

    sanity_check_is_file = ["bin/rankscope", "lib/libcollect.so", "lib/rankscope/rankscope-monitor"]

    def cmake_args(self):
        return [
            self.define("BUILD_TESTING", False),
            self.define_from_variant("RANKSCOPE_PAPI", "papi"),
        ]

    def setup_run_environment(self, env):
        # So that LD_PRELOAD=libcollect.so needs no directory.
        env.prepend_path("LD_LIBRARY_PATH", self.prefix.lib)
