#include <stdbool.h>

struct node { int first_edge, n_edges; };

void expand_frontier(int n, const struct node *nodes, const int *edges, const bool *frontier,
                     const bool *visited, bool *next)
{
	for (int u = 0; u < n; u++) {
		if (!frontier[u])
			continue;
		const int *e = edges + nodes[u].first_edge;
		for (int k = 0; k < nodes[u].n_edges; k++)
			if (!visited[e[k]])
				next[e[k]] = true;
	}
}
