#include <math.h>
#include <stdint.h>

typedef struct {
    int16_t left, right;
} frame_t;

static inline int16_t clip16(float v)
{
    long s = lrintf(v);
    return s > INT16_MAX ? INT16_MAX : s < INT16_MIN ? INT16_MIN : s;
}

/* Polyphase resampling by up/down. The input ends with `taps` frames of padding. */
void resample_stereo(const frame_t *in, frame_t *out, int64_t out_frames, int up, int down,
                     const float *bank, int taps)
{
    for (int64_t n = 0; n < out_frames; n++) {
        int64_t pos = n * down;
        const frame_t *src = &in[pos / up];
        const float *h = &bank[(pos % up) * taps];
        float l = 0, r = 0;
        for (int k = 0; k < taps; k++) {
            l += h[k] * src[k].left;
            r += h[k] * src[k].right;
        }
        out[n].left = clip16(l);
        out[n].right = clip16(r);
    }
}
