#include <stdint.h>

/* The row offsets of an undirected graph, from its list of edges. */
void build_offsets(uint32_t n, uint64_t m, const uint32_t (*edge)[2], uint32_t *offset)
{
    for (uint32_t v = 0; v <= n; v++)
        offset[v] = 0;
    for (uint64_t e = 0; e < m; e++) {
        offset[edge[e][0] + 1]++;
        offset[edge[e][1] + 1]++;
    }
    for (uint32_t v = 0; v < n; v++)
        offset[v + 1] += offset[v];
}
