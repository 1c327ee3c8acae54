#include <math.h>

/* The electrostatic potential on one plane of a lattice, by direct summation. */
void coulomb_map(float *map, int nx, int ny, float spacing, float z, const float *atoms,
                 int natoms) {
  for (int j = 0; j < ny; j++) {
    float y = spacing * j;
    for (int i = 0; i < nx; i++) {
      float x = spacing * i, potential = 0.0f;
      for (int n = 0; n < 4 * natoms; n += 4) {
        float dx = x - atoms[n], dy = y - atoms[n + 1], dz = z - atoms[n + 2];
        potential += atoms[n + 3] / sqrtf(dx * dx + dy * dy + dz * dz);
      }
      map[j * nx + i] = potential;
    }
  }
}
