void kinetic_tensor(long n, const double vel[][3], const double *mass, const int *mask,
                    int groupbit, double tensor[6]) {
  double t[6] = {0};
  for (long i = 0; i < n; i++)
    if (mask[i] & groupbit) {
      const double *v = vel[i];
      t[0] += mass[i] * v[0] * v[0];
      t[1] += mass[i] * v[1] * v[1];
      t[2] += mass[i] * v[2] * v[2];
      t[3] += mass[i] * v[0] * v[1];
      t[4] += mass[i] * v[0] * v[2];
      t[5] += mass[i] * v[1] * v[2];
    }
  for (int k = 0; k < 6; k++) tensor[k] = t[k];
}
