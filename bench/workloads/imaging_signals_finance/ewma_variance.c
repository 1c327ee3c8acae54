/* RiskMetrics: rows are days, and columns are instruments. */
void ewma_variance(int n_days, int n_inst, double lambda, const double ret[n_days][n_inst],
                   double var[n_days][n_inst])
{
    for (int i = 0; i < n_inst; i++)
        var[0][i] = ret[0][i] * ret[0][i];
    for (int t = 1; t < n_days; t++)
        for (int i = 0; i < n_inst; i++)
            var[t][i] = lambda * var[t - 1][i] + (1.0 - lambda) * ret[t][i] * ret[t][i];
}
