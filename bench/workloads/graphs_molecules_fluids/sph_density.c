typedef struct { float x, y, z, mass; } Particle;

/* Particles are sorted by cell, and a cell is as wide as the kernel's reach, which is 1. */
void sph_density(int n, const Particle *p, int side, const int *cell_start, float *density) {
  const float poly6 = 315.0f / (64.0f * 3.14159265f);
  for (int i = 0; i < n; i++) {
    int cx = (int)p[i].x, cy = (int)p[i].y, cz = (int)p[i].z;
    float rho = 0.0f;
    for (int z = cz - 1; z <= cz + 1; z++)
      for (int y = cy - 1; y <= cy + 1; y++)
        for (int x = cx - 1; x <= cx + 1; x++) {
          if (x < 0 || y < 0 || z < 0 || x >= side || y >= side || z >= side) continue;
          int cell = (z * side + y) * side + x;
          for (int j = cell_start[cell]; j < cell_start[cell + 1]; j++) {
            float dx = p[i].x - p[j].x, dy = p[i].y - p[j].y, dz = p[i].z - p[j].z;
            float w = 1.0f - (dx * dx + dy * dy + dz * dz);
            if (w > 0.0f) rho += p[j].mass * w * w * w;
          }
        }
    density[i] = poly6 * rho;
  }
}
