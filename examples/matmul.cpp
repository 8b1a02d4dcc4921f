// Multiplies two matrices through Khronos's C++ bindings, and checks the product.
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <iostream>
#include <vector>

static const std::string source = R"(
kernel void multiply(global float *c, global const float *a, global const float *b, int n) {
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
})";

constexpr int n = 200;
using Matrix = std::vector<float>;

static Matrix multiply_on_device(const Matrix &a, const Matrix &b) {
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> multiply(cl::Program(source, true),
                                                                        "multiply");
    Matrix c(n * n);
    cl::Buffer product(CL_MEM_WRITE_ONLY, c.size() * sizeof c[0]);
    multiply(cl::EnqueueArgs(cl::NDRange(n, n)), product, cl::Buffer(a.begin(), a.end(), true),
             cl::Buffer(b.begin(), b.end(), true), n);
    cl::copy(product, c.begin(), c.end());
    return c;
}

static Matrix multiply_on_host(const Matrix &a, const Matrix &b) {
    Matrix c(n * n);
    for (int i = 0; i < n * n; i++)
        for (int k = 0; k < n; k++)
            c[i] += a[i / n * n + k] * b[k * n + i % n];
    return c;
}

int main() try {
    // Sums of small integers are exact, so the two products must be equal.
    Matrix a(n * n), b(n * n);
    for (int i = 0; i < n * n; i++) {
        a[i] = i % 7;
        b[i] = i % 11 - 5;
    }
    bool same = multiply_on_device(a, b) == multiply_on_host(a, b);
    std::cout << "a product of order " << n << ": " << (same ? "ok" : "WRONG") << '\n';
    return !same;
} catch (const cl::Error &error) {
    std::cerr << error.what() << " gave error " << error.err() << '\n';
    return 1;
}
