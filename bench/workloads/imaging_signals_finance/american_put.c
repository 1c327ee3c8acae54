#include <math.h>

#define STEPS 128

struct option { float spot, strike, years, vol; };

/* A Cox-Ross-Rubinstein tree for each option. */
void american_put(const struct option *book, int count, float rate, float *price)
{
    for (int o = 0; o < count; o++) {
        float value[STEPS + 1];
        float dt = book[o].years / STEPS;
        float u = expf(book[o].vol * sqrtf(dt)), d = 1 / u, disc = expf(-rate * dt);
        float p = (1 / disc - d) / (u - d);
        float pu = disc * p, pd = disc * (1 - p), K = book[o].strike;
        float lowest = book[o].spot * powf(d, STEPS), s = lowest;

        for (int j = 0; j <= STEPS; j++, s *= u * u)
            value[j] = fmaxf(K - s, 0);
        for (int i = STEPS - 1; i >= 0; i--) {
            s = lowest *= u;
            for (int j = 0; j <= i; j++, s *= u * u)
                value[j] = fmaxf(pu * value[j + 1] + pd * value[j], K - s);
        }
        price[o] = value[0];
    }
}
