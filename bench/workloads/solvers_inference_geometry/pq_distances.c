#include <stddef.h>
#include <stdint.h>

#define KSUB 256

/* Distances from a query to product-quantized vectors. `table` holds the query's distance to each
   centroid of each of the M subspaces. */
void pq_distances(size_t ncodes, size_t M, const uint8_t *codes, const float *table, float *dis)
{
    for (size_t i = 0; i < ncodes; i++) {
        const uint8_t *code = codes + i * M;
        const float *tab = table;
        float d = 0;
        for (size_t m = 0; m < M; m++) {
            d += tab[code[m]];
            tab += KSUB;
        }
        dis[i] = d;
    }
}
