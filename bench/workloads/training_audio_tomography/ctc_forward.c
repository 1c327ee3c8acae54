#include <math.h>
#include <stddef.h>

#define BLANK 0
#define LOG_ZERO (-1e30f)

static inline float log_add3(float a, float b, float c) {
  float m = fmaxf(a, fmaxf(b, c));
  return m + logf(expf(a - m) + expf(b - m) + expf(c - m));
}

/* CTC loss of each utterance. log_probs is [time][batch][vocab]; alphas is kept for the backward
   pass. No transcript is empty. */
void ctc_forward(int batch, int max_time, int vocab, int max_labels, const float *log_probs,
                 const int *labels, const int *input_len, const int *label_len, float *alphas,
                 float *nll) {
  const int stride = 2 * max_labels + 1;
  for (int b = 0; b < batch; b++) {
    const int *y = labels + b * max_labels;
    const int T = input_len[b], S = 2 * label_len[b] + 1;
    float *alpha = alphas + (size_t)b * max_time * stride;

    for (int s = 0; s < S; s++) alpha[s] = LOG_ZERO;
    alpha[0] = log_probs[b * vocab + BLANK];
    alpha[1] = log_probs[b * vocab + y[0]];

    for (int t = 1; t < T; t++) {
      const float *lp = log_probs + ((size_t)t * batch + b) * vocab;
      const float *prev = alpha + (t - 1) * stride;
      for (int s = 0; s < S; s++) {
        int symbol = s % 2 ? y[s / 2] : BLANK;
        float step = s > 0 ? prev[s - 1] : LOG_ZERO;
        float skip = s % 2 && s > 1 && symbol != y[s / 2 - 1] ? prev[s - 2] : LOG_ZERO;
        alpha[t * stride + s] = log_add3(prev[s], step, skip) + lp[symbol];
      }
    }
    const float *last = alpha + (T - 1) * stride;
    nll[b] = -log_add3(last[S - 1], last[S - 2], LOG_ZERO);
  }
}
