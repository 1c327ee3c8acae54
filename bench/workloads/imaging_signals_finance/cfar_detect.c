#include <stdbool.h>

/* Cell-averaging CFAR along the range axis of a radar map. */
void cfar_detect(int n_doppler, int n_range, const float power[n_doppler][n_range], int guard,
                 int train, float alpha, bool hit[n_doppler][n_range]) {
  const int reach = guard + train;
  for (int d = 0; d < n_doppler; d++) {
    for (int r = reach; r < n_range - reach; r++) {
      float noise = 0.0f;
      for (int k = guard + 1; k <= reach; k++) noise += power[d][r - k] + power[d][r + k];
      hit[d][r] = power[d][r] > alpha * noise / (2 * train);
    }
  }
}
