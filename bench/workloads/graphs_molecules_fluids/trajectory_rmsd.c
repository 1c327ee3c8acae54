#include <math.h>

#define SQR(x) ((x) * (x))

void trajectory_rmsd(int nframes, int natoms, const float traj[nframes][natoms][3],
                     const float ref[natoms][3], const float *weight, float *rmsd)
{
    for (int f = 0; f < nframes; f++) {
        double sum = 0, total = 0;
        for (int a = 0; a < natoms; a++) {
            sum += weight[a] * (SQR(traj[f][a][0] - ref[a][0]) + SQR(traj[f][a][1] - ref[a][1]) +
                                SQR(traj[f][a][2] - ref[a][2]));
            total += weight[a];
        }
        rmsd[f] = sqrt(sum / total);
    }
}
