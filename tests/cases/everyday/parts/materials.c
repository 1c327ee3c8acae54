// The callees of statics_of_another_file.c. Each file-level name here means something else there.
#define SCALE 3
typedef double real;
enum { TERMS = 3 };
struct law { real slope, offset; };

static const real weights[TERMS] = {0.5, 0.25, 0.125};
static struct law law = {2, 1};
static real gain = 1, table[4] = {1, 2, 3, 4};
static int uses;
double ambient = 20;

static real helper(real x) { return x * SCALE + law.offset; }

void calibrate(double by) { gain *= by, law.slope += by, table[1] = by; }
int times_used(void) { return uses; }

double stress(double strain, int kind) {
  real sum = 0;
  for (int k = 0; k < TERMS; k++) sum += weights[k] * helper(strain + k);
  return gain * law.slope * sum + table[kind & 3] + ambient;
}

void count_use(void) { uses++; }
