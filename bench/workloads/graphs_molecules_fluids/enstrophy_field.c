/* Half the squared vorticity, in a periodic box. */
void enstrophy_field(int n, float h, const float vel[n][n][n][3], float out[n][n][n])
{
    const float r = 1.0f / (2 * h);
    for (int i = 0; i < n; i++) {
        int im = i == 0 ? n - 1 : i - 1, ip = i == n - 1 ? 0 : i + 1;
        for (int j = 0; j < n; j++) {
            int jm = j == 0 ? n - 1 : j - 1, jp = j == n - 1 ? 0 : j + 1;
            for (int k = 0; k < n; k++) {
                int km = k == 0 ? n - 1 : k - 1, kp = k == n - 1 ? 0 : k + 1;
                float wx = vel[i][jp][k][2] - vel[i][jm][k][2]
                         - vel[i][j][kp][1] + vel[i][j][km][1];
                float wy = vel[i][j][kp][0] - vel[i][j][km][0]
                         - vel[ip][j][k][2] + vel[im][j][k][2];
                float wz = vel[ip][j][k][1] - vel[im][j][k][1]
                         - vel[i][jp][k][0] + vel[i][jm][k][0];
                out[i][j][k] = 0.5f * r * r * (wx * wx + wy * wy + wz * wz);
            }
        }
    }
}
