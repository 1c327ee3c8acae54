/* The normal equations of point-to-plane ICP over matched points. Fills the upper triangle of the
   6x6 matrix JtJ, and skips pairs that are further apart than max_dist. */
void icp_system(int n, const float *src, const float *dst, const float *dst_normal, float max_dist,
                double *JtJ, double *Jtr) {
  for (int a = 0; a < 36; a++) JtJ[a] = 0.0;
  for (int a = 0; a < 6; a++) Jtr[a] = 0.0;

  for (int i = 0; i < n; i++) {
    const float *p = &src[3 * i], *q = &dst[3 * i], *nq = &dst_normal[3 * i];
    const float dx = q[0] - p[0], dy = q[1] - p[1], dz = q[2] - p[2];
    if (dx * dx + dy * dy + dz * dz > max_dist * max_dist) continue;

    const double r = dx * nq[0] + dy * nq[1] + dz * nq[2];
    const double J[6] = {p[1] * nq[2] - p[2] * nq[1], p[2] * nq[0] - p[0] * nq[2],
                         p[0] * nq[1] - p[1] * nq[0], nq[0], nq[1], nq[2]};
    for (int a = 0; a < 6; a++) {
      for (int b = a; b < 6; b++) JtJ[6 * a + b] += J[a] * J[b];
      Jtr[a] += J[a] * r;
    }
  }
}
