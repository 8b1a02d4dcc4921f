// An object with each kind of section and of reference that kernels have.
extern int imported;
double fmod(double, double);

int initialized = 7;
int zeroed[2000] __attribute__((aligned(128)));
int *const pointers[] = {&initialized, &zeroed[3], &imported};

double function(double x) { return fmod(x, 1.5) + imported + initialized++; }
