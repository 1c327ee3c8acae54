#include <stddef.h>

/* The update step of k-means. An empty cluster's centroid is left at the origin. */
void update_centroids(int npoints, int dim, int k, const float *points, const int *assignment,
                      int *counts, float *centroids)
{
    for (int c = 0; c < k; c++) {
        counts[c] = 0;
        for (int d = 0; d < dim; d++)
            centroids[c * dim + d] = 0.0f;
    }
    for (int i = 0; i < npoints; i++) {
        int c = assignment[i];
        counts[c]++;
        for (int d = 0; d < dim; d++)
            centroids[c * dim + d] += points[(size_t)i * dim + d];
    }
    for (int c = 0; c < k; c++)
        if (counts[c] > 0)
            for (int d = 0; d < dim; d++)
                centroids[c * dim + d] /= counts[c];
}
