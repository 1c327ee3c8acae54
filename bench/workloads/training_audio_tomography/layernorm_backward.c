/* Gradients of layer normalization. Those of the parameters accumulate over micro-batches. */
void layernorm_backward(float *dinp, float *dweight, float *dbias, const float *dout,
                        const float *inp, const float *weight, const float *mean,
                        const float *rstd, int B, int T, int C) {
    for (int b = 0; b < B; b++) {
        for (int t = 0; t < T; t++) {
            const float *dy = dout + b * T * C + t * C;
            const float *x = inp + b * T * C + t * C;
            float *dx = dinp + b * T * C + t * C;
            float mu = mean[b * T + t], r = rstd[b * T + t];

            float g_mean = 0.0f, gx_mean = 0.0f;
            for (int i = 0; i < C; i++) {
                float g = weight[i] * dy[i];
                g_mean += g;
                gx_mean += g * (x[i] - mu) * r;
            }
            g_mean /= C;
            gx_mean /= C;

            for (int i = 0; i < C; i++) {
                float xhat = (x[i] - mu) * r;
                dbias[i] += dy[i];
                dweight[i] += xhat * dy[i];
                dx[i] = (weight[i] * dy[i] - g_mean - xhat * gx_mean) * r;
            }
        }
    }
}
