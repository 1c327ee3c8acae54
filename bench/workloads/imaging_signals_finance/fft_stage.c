typedef struct { float re, im; } cpx;

static inline cpx cmul(cpx a, cpx b) {
  cpx c = {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  return c;
}

/* One radix-2 pass, in place, over a batch of transforms of length n. */
void fft_stage(cpx *data, const cpx *twiddle, int batch, int n, int len) {
  int half = len >> 1, step = n / len;
  for (int b = 0; b < batch; b++) {
    cpx *x = data + (long)b * n;
    for (int i = 0; i < n; i += len) {
      for (int j = 0; j < half; j++) {
        cpx u = x[i + j], v = cmul(x[i + j + half], twiddle[j * step]);
        x[i + j].re = u.re + v.re;
        x[i + j].im = u.im + v.im;
        x[i + j + half].re = u.re - v.re;
        x[i + j + half].im = u.im - v.im;
      }
    }
  }
}
