#include <math.h>

#define STATES 8

/* The scaled forward algorithm: the log likelihood of each sequence under one model. */
void hmm_likelihood(int nseq, int len, int nsymbols, const unsigned char *obs, const float *start,
                    const float *trans, const float *emit, float *loglik)
{
  for (int s = 0; s < nseq; s++) {
    const unsigned char *o = obs + (long)s * len;
    float alpha[STATES], next[STATES], ll = 0.0f;
    for (int t = 0; t < len; t++) {
      float scale = 0.0f;
      for (int j = 0; j < STATES; j++) {
        float p = 0.0f;
        if (t == 0)
          p = start[j];
        else
          for (int i = 0; i < STATES; i++) p += alpha[i] * trans[i * STATES + j];
        next[j] = p * emit[j * nsymbols + o[t]];
        scale += next[j];
      }
      float inv = 1.0f / scale;
      for (int j = 0; j < STATES; j++) alpha[j] = next[j] * inv;
      ll += logf(scale);
    }
    loglik[s] = ll;
  }
}
