static int intersect(const int *a, int na, const int *b, int nb)
{
    int i = 0, j = 0, common = 0;
    while (i < na && j < nb) {
        if (a[i] < b[j]) i++;
        else if (a[i] > b[j]) j++;
        else { common++; i++; j++; }
    }
    return common;
}

/* Scores candidate links by the overlap of their ends' sorted neighbour lists. */
void jaccard_pairs(long pairs, const int *src, const int *dst, const int *xadj, const int *adj,
                   float *score)
{
    for (long p = 0; p < pairs; p++) {
        int u = src[p], v = dst[p];
        int du = xadj[u + 1] - xadj[u], dv = xadj[v + 1] - xadj[v];
        int common = intersect(&adj[xadj[u]], du, &adj[xadj[v]], dv);
        score[p] = (float)common / (du + dv - common);
    }
}
