/* The first lags of each frame, for linear prediction. */
void autocorrelate(const float *frames, int n_frames, int len, int order, float *ac)
{
    int f, lag, i;
    for (f = 0; f < n_frames; f++) {
        const float *x = &frames[f * len];
        for (lag = 0; lag <= order; lag++) {
            float d = 0;
            for (i = lag; i < len; i++)
                d += x[i] * x[i - lag];
            ac[f * (order + 1) + lag] = d;
        }
    }
}
