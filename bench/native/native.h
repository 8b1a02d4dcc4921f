// Each function does its elements, rows or blocks from first up to end.
#pragma once

void saxpy(float *z, const float *x, const float *y, float a, int first, int end);
void jacobi(float *out, const float *in, int n, int first, int end);
void matmul(float *c, const float *a, const float *b, int n, int first, int end);
void nbody(float *acceleration, const float *bodies, int n, int first, int end);
void sum_blocks(float *sums, const float *in, int first, int end);
void mandelbrot(int *counts, int size, int limit, int first, int end);
