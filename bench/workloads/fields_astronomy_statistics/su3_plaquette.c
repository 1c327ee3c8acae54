typedef struct { double real, imag; } dcomplex;
typedef struct { dcomplex e[3][3]; } su3_matrix;

static void mult_su3(const su3_matrix *a, const su3_matrix *b, su3_matrix *c)
{
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      double re = 0, im = 0;
      for (int k = 0; k < 3; k++) {
        re += a->e[i][k].real * b->e[k][j].real - a->e[i][k].imag * b->e[k][j].imag;
        im += a->e[i][k].real * b->e[k][j].imag + a->e[i][k].imag * b->e[k][j].real;
      }
      c->e[i][j].real = re;
      c->e[i][j].imag = im;
    }
}

/* Re tr(a b^dagger) */
static double real_trace(const su3_matrix *a, const su3_matrix *b)
{
  double sum = 0;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      sum += a->e[i][j].real * b->e[i][j].real + a->e[i][j].imag * b->e[i][j].imag;
  return sum;
}

/* The mean plaquette of a gauge field. up[4 * s + mu] is the next site in direction mu. */
void su3_plaquette(int volume, const int *up, const su3_matrix *links, double *plaquette)
{
  double sum = 0;
  for (int s = 0; s < volume; s++)
    for (int mu = 1; mu < 4; mu++)
      for (int nu = 0; nu < mu; nu++) {
        su3_matrix lower, upper;
        mult_su3(&links[4 * s + mu], &links[4 * up[4 * s + mu] + nu], &lower);
        mult_su3(&links[4 * s + nu], &links[4 * up[4 * s + nu] + mu], &upper);
        sum += real_trace(&lower, &upper);
      }
  *plaquette = sum / (18.0 * volume);
}
