void return_covariance(int days, int assets, const double *ret, const double *mean, double *cov)
{
    for (int i = 0; i < assets; i++) {
        for (int j = 0; j <= i; j++) {
            double s = 0.0;
            for (int t = 0; t < days; t++)
                s += (ret[t * assets + i] - mean[i]) * (ret[t * assets + j] - mean[j]);
            cov[i * assets + j] = cov[j * assets + i] = s / (days - 1);
        }
    }
}
