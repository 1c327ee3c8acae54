#include <math.h>

typedef struct {
  double x, y, z;
  double re, im; /* excitation */
} Element;

/* The power of an antenna array's factor on a grid of directions over the whole sphere. */
void far_field_pattern(int ntheta, int nphi, int nelem, const Element *elem, double wavenumber,
                       double *power)
{
  for (int it = 0; it < ntheta; it++) {
    double theta = M_PI * it / (ntheta - 1);
    for (int ip = 0; ip < nphi; ip++) {
      double phi = 2.0 * M_PI * ip / nphi;
      double ux = sin(theta) * cos(phi), uy = sin(theta) * sin(phi), uz = cos(theta);
      double re = 0.0, im = 0.0;
      for (int n = 0; n < nelem; n++) {
        double psi = wavenumber * (ux * elem[n].x + uy * elem[n].y + uz * elem[n].z);
        double c = cos(psi), s = sin(psi);
        re += elem[n].re * c - elem[n].im * s;
        im += elem[n].re * s + elem[n].im * c;
      }
      power[it * nphi + ip] = re * re + im * im;
    }
  }
}
