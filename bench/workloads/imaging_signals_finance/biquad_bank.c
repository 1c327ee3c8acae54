typedef struct { float b0, b1, b2, a1, a2; } biquad_t;

/* Transposed direct form II, with one filter for each channel. */
void biquad_bank(const biquad_t *coef, const float *in, float *out, unsigned channels,
                 unsigned samples)
{
    for (unsigned ch = 0; ch < channels; ch++) {
        const biquad_t q = coef[ch];
        const float *x = in + ch * samples;
        float *y = out + ch * samples;
        float z1 = 0.0f, z2 = 0.0f;
        for (unsigned n = 0; n < samples; n++) {
            float v = q.b0 * x[n] + z1;
            z1 = q.b1 * x[n] - q.a1 * v + z2;
            z2 = q.b2 * x[n] - q.a2 * v;
            y[n] = v;
        }
    }
}
