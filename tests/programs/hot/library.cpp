/* Its time is in a member of a template. */
#include "tests/programs/hot/burn.h"

namespace mesh
{
template <typename Real> struct Grid {
    template <int Order> APART static Real smooth(Real seconds)
    {
        return burn(seconds);
    }
};
} // namespace mesh

extern "C" void work(const double *seconds)
{
    mesh::Grid<double>::smooth<2>(*seconds);
}
