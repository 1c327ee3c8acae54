#define L(i, j) l[(i) + (long)(j) * ldl]
#define C(i, j) c[(i) + (long)(j) * ldc]

/* C -= L D L' on the lower triangle of a frontal matrix. Storage is by columns. */
void schur_update(int n, int npiv, const double *l, int ldl, const double *d, double *c, int ldc)
{
    int i, j, p;

    for (j = 0; j < n; j++) {
        for (i = j; i < n; i++) {
            double temp = 0.0;
            for (p = 0; p < npiv; p++)
                temp += L(i, p) * d[p] * L(j, p);
            C(i, j) -= temp;
        }
    }
}
