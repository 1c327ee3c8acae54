#define MAXLEV 128

/* Backward-Euler turbulent mixing in each column, by the Thomas algorithm. kh[k] is the diffusivity
 * between levels k and k + 1, and no flux crosses the top or the ground. */
void implicit_mixing(int ncol, int nlev, float dt, const float dz[nlev][ncol],
                     const float kh[nlev - 1][ncol], float q[nlev][ncol])
{
    float cp[MAXLEV], dp[MAXLEV];

    for (int i = 0; i < ncol; i++) {
        float above = 0.0f;

        for (int k = 0; k < nlev; k++) {
            float below = 0.0f;
            if (k < nlev - 1)
                below = 2.0f * dt * kh[k][i] / (dz[k][i] + dz[k + 1][i]);
            float b = dz[k][i] + above + below;
            float d = dz[k][i] * q[k][i];
            if (k > 0) {
                b -= above * cp[k - 1];
                d += above * dp[k - 1];
            }
            cp[k] = below / b;
            dp[k] = d / b;
            above = below;
        }
        q[nlev - 1][i] = dp[nlev - 1];
        for (int k = nlev - 2; k >= 0; k--)
            q[k][i] = dp[k] + cp[k] * q[k + 1][i];
    }
}
