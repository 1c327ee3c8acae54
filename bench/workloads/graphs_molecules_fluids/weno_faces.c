static inline double sq(double x) { return x * x; }

static double weno5(double a, double b, double c, double d, double e) {
  const double eps = 1e-6;
  double b0 = 13.0 / 12 * sq(a - 2 * b + c) + 0.25 * sq(a - 4 * b + 3 * c);
  double b1 = 13.0 / 12 * sq(b - 2 * c + d) + 0.25 * sq(b - d);
  double b2 = 13.0 / 12 * sq(c - 2 * d + e) + 0.25 * sq(3 * c - 4 * d + e);
  double w0 = 0.1 / sq(eps + b0), w1 = 0.6 / sq(eps + b1), w2 = 0.3 / sq(eps + b2);
  return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (-b + 5 * c + 2 * d) + w2 * (2 * c + 5 * d - e)) /
         (6 * (w0 + w1 + w2));
}

/* The value at each cell's upper face along y. */
void weno_faces(int nz, int ny, int nx, const double q[nz][ny][nx], double face[nz][ny][nx]) {
  for (int k = 0; k < nz; k++)
    for (int j = 2; j < ny - 2; j++)
      for (int i = 0; i < nx; i++)
        face[k][j][i] = weno5(q[k][j - 2][i], q[k][j - 1][i], q[k][j][i], q[k][j + 1][i],
                              q[k][j + 2][i]);
}
