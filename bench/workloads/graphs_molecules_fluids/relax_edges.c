#include <limits.h>
#include <stddef.h>
#include <string.h>

typedef struct { int from, to, weight; } Edge;

/* One round of Bellman-Ford. */
void relax_edges(const Edge *edges, size_t m, size_t n, const int *dist, int *next) {
  memcpy(next, dist, n * sizeof *next);
  for (const Edge *e = edges; e != edges + m; ++e) {
    if (dist[e->from] == INT_MAX) continue;
    int through = dist[e->from] + e->weight;
    if (through < next[e->to]) next[e->to] = through;
  }
}
