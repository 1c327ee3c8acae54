#include <math.h>
#include <stddef.h>
#include <stdint.h>

typedef uint16_t bf16;

static inline float from_bf16(bf16 h)
{
    union { uint32_t u; float f; } v = { .u = (uint32_t)h << 16 };
    return v.f;
}

static inline bf16 to_bf16(float f)
{
    union { float f; uint32_t u; } v = { .f = f };
    return (bf16)((v.u + 0x7fff + ((v.u >> 16) & 1)) >> 16);
}

/* Backward pass of silu(gate) * up. A token's row holds its gates, and then its ups. */
void swiglu_backward(size_t tokens, size_t hidden, const bf16 *restrict gate_up,
                     const bf16 *restrict dy, bf16 *restrict dgate_up)
{
    for (size_t t = 0; t < tokens; t++) {
        const bf16 *in = gate_up + 2 * t * hidden;
        bf16 *out = dgate_up + 2 * t * hidden;
        for (size_t j = 0; j < hidden; j++) {
            float g = from_bf16(in[j]), u = from_bf16(in[hidden + j]);
            float d = from_bf16(dy[t * hidden + j]);
            float s = 1.0f / (1.0f + expf(-g));
            out[j] = to_bf16(d * u * s * (1.0f + g * (1.0f - s)));
            out[hidden + j] = to_bf16(d * g * s);
        }
    }
}
