#include <math.h>
#include <stddef.h>

struct tensor_span {
    size_t offset, count;
};

static double l2_norm(const float *x, size_t n)
{
    double s = 0;
    for (size_t i = 0; i < n; i++)
        s += x[i] * x[i];
    return sqrt(s);
}

/* SGD with momentum and layer-wise rates, over the tensors of one flat parameter buffer. */
void lars_step(int ntensors, const struct tensor_span *spans, float *restrict params,
               const float *restrict grads, float *restrict velocity, float lr, float momentum,
               float decay, float eta)
{
    for (int t = 0; t < ntensors; t++) {
        size_t n = spans[t].count;
        float *w = params + spans[t].offset;
        float *v = velocity + spans[t].offset;
        const float *g = grads + spans[t].offset;

        double wn = l2_norm(w, n), gn = l2_norm(g, n);
        float trust = wn > 0 && gn > 0 ? eta * wn / (gn + decay * wn) : 1.0;
        for (size_t i = 0; i < n; i++) {
            v[i] = momentum * v[i] + lr * trust * (g[i] + decay * w[i]);
            w[i] -= v[i];
        }
    }
}
