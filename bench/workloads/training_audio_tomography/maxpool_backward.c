#include <string.h>

/* Sends each gradient to the pixel that won its window. Windows may overlap. */
void maxpool_backward(int batch, int channels, int in_h, int in_w, int out_h, int out_w,
                      const float *top_diff, const int *argmax, float *bottom_diff) {
  memset(bottom_diff, 0, sizeof(float) * batch * channels * in_h * in_w);
  for (int n = 0; n < batch; ++n) {
    for (int c = 0; c < channels; ++c) {
      const int top = (n * channels + c) * out_h * out_w;
      const int bottom = (n * channels + c) * in_h * in_w;
      for (int ph = 0; ph < out_h; ++ph) {
        for (int pw = 0; pw < out_w; ++pw) {
          const int index = top + ph * out_w + pw;
          bottom_diff[bottom + argmax[index]] += top_diff[index];
        }
      }
    }
  }
}
