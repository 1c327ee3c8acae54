#include <math.h>

typedef struct { float r, i; } fcomplex;

/* The multilooked interferogram of two coregistered radar images, as coherence and phase. */
void insar_coherence(int lines, int samples, int azlooks, int rglooks, const fcomplex *ref,
                     const fcomplex *sec, float *coherence, float *phase)
{
  int out_lines = lines / azlooks, out_samples = samples / rglooks;
  int row, col, a, r;

  for (row = 0; row < out_lines; row++) {
    for (col = 0; col < out_samples; col++) {
      fcomplex cross = {0.0f, 0.0f};
      float p1 = 0.0f, p2 = 0.0f;
      for (a = row * azlooks; a < (row + 1) * azlooks; a++) {
        for (r = col * rglooks; r < (col + 1) * rglooks; r++) {
          fcomplex m = ref[(long)a * samples + r];
          fcomplex s = sec[(long)a * samples + r];
          cross.r += m.r * s.r + m.i * s.i;
          cross.i += m.i * s.r - m.r * s.i;
          p1 += m.r * m.r + m.i * m.i;
          p2 += s.r * s.r + s.i * s.i;
        }
      }
      float denom = sqrtf(p1 * p2);
      coherence[row * out_samples + col] = denom > 0.0f ? hypotf(cross.r, cross.i) / denom : 0.0f;
      phase[row * out_samples + col] = atan2f(cross.i, cross.r);
    }
  }
}
