#include <stddef.h>

/* The last stage of an inverse STFT: windows each frame and adds it into its clip. */
void overlap_add(int clips, int frames, int frame_len, int hop, const float *restrict blocks,
                 const float *restrict window, float *restrict audio)
{
  size_t length = (size_t)(frames - 1) * hop + frame_len;
  for (int c = 0; c < clips; c++) {
    float *y = audio + c * length;
    for (size_t i = 0; i < length; i++)
      y[i] = 0.f;
    for (int f = 0; f < frames; f++) {
      const float *block = blocks + ((size_t)c * frames + f) * frame_len;
      for (int i = 0; i < frame_len; i++)
        y[f * hop + i] += window[i] * block[i];
    }
  }
}
