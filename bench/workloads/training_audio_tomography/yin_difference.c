/* YIN's cumulative mean normalized difference, whose dips give each frame's pitch. */
void yin_difference(const double *signal, int nframes, int hop, int window, int max_lag,
                    double *cmnd)
{
    int f, tau, j;

    for (f = 0; f < nframes; f++) {
        const double *x = signal + f * hop;
        double *d = cmnd + f * max_lag;
        double running = 0.0;

        for (tau = 1; tau < max_lag; tau++) {
            d[tau] = 0.0;
            for (j = 0; j < window; j++) {
                double delta = x[j] - x[j + tau];
                d[tau] += delta * delta;
            }
        }
        d[0] = 1.0;
        for (tau = 1; tau < max_lag; tau++) {
            running += d[tau];
            d[tau] = running > 0.0 ? d[tau] * tau / running : 1.0;
        }
    }
}
