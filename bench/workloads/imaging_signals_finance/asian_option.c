#include <math.h>
#include <stddef.h>

/* Monte Carlo price of an arithmetic Asian call, from normals that were drawn before. */
double asian_option(int n_paths, int n_steps, const float *normals, float s0, float strike, float r,
                    float sigma, float maturity)
{
    const float dt = maturity / n_steps;
    const float drift = (r - 0.5f * sigma * sigma) * dt, diffusion = sigma * sqrtf(dt);
    double total = 0.0;
    for (int p = 0; p < n_paths; p++) {
        const float *z = normals + (size_t)p * n_steps;
        float s = s0, average = 0.0f;
        for (int t = 0; t < n_steps; t++) {
            s *= expf(drift + diffusion * z[t]);
            average += s;
        }
        total += fmaxf(average / n_steps - strike, 0.0f);
    }
    return exp(-r * maturity) * total / n_paths;
}
