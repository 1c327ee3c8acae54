#include <math.h>

static float softplus(float x)
{
    return fmaxf(x, 0.f) + log1pf(expf(-fabsf(x)));
}

/* Sigmoid focal loss of each anchor. Label 0 is background, and a negative one is ignored. */
void focal_loss(long anchors, int classes, const float *logits, const int *labels, float alpha,
                float gamma, float *loss)
{
    for (long a = 0; a < anchors; a++) {
        float total = 0.f;
        if (labels[a] >= 0) {
            for (int c = 0; c < classes; c++) {
                float x = logits[a * classes + c];
                float p = 1.f / (1.f + expf(-x));
                if (labels[a] == c + 1)
                    total += alpha * powf(1.f - p, gamma) * softplus(-x);
                else
                    total += (1.f - alpha) * powf(p, gamma) * softplus(x);
            }
        }
        loss[a] = total;
    }
}
