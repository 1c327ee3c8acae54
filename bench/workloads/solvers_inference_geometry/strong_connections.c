/* Ruge-Stueben strength: marks the entries with -a_ij >= theta * max over k != i of -a_ik. */
void strong_connections(int n, double theta, const int *Ap, const int *Aj, const double *Ax,
                        unsigned char *strong)
{
    for (int i = 0; i < n; i++) {
        const int begin = Ap[i], end = Ap[i + 1];
        double largest = 0.0;

        for (int jj = begin; jj < end; jj++) {
            if (Aj[jj] == i)
                continue;
            if (-Ax[jj] > largest)
                largest = -Ax[jj];
        }

        const double threshold = theta * largest;
        for (int jj = begin; jj < end; jj++)
            strong[jj] = Aj[jj] != i && -Ax[jj] >= threshold;
    }
}
