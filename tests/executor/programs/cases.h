// A program is a list of cases. Its argument chooses one; with none, it lists them, each with the
// text that the executor must print for it.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Case {
    const char *name, *message;
    void (*run)();
    const Case *next;
    static inline const Case *first;
    Case(const char *name, const char *message, void (*run)()) : name(name), message(message), run(run), next(first) {
        first = this;
    }
};

#define CASE_SAYING(name, message)                       \
    static void run_##name();                            \
    static Case case_##name(#name, message, run_##name); \
    static void run_##name()
#define CASE(name) CASE_SAYING(name, "")

#define CHECK(...)                                                           \
    do {                                                                     \
        if (!(__VA_ARGS__)) {                                                \
            printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
            exit(1);                                                         \
        }                                                                    \
    } while (0)
#define OK(...) CHECK((__VA_ARGS__) == cudaSuccess)

inline void finish() {
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
}

// The launch itself succeeds; the fault comes with the next wait, and stays.
inline void expect_fault(cudaError_t error) {
    OK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize() == error);
    CHECK(cudaGetLastError() == error);
    void *more;
    CHECK(cudaMalloc(&more, 8) == error);
}

template <typename T> T *zeroed_managed(size_t count) {
    T *values;
    OK(cudaMallocManaged(&values, count * sizeof(T)));
    memset(values, 0, count * sizeof(T));
    return values;
}

template <typename T> T *on_device(size_t count) {
    T *values;
    OK(cudaMalloc(&values, count * sizeof(T)));
    return values;
}

template <typename T> T fetch(const T *device) {
    T value;
    OK(cudaMemcpy(&value, device, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

int main(int count, char **arguments) {
    for (const Case *each = Case::first; each; each = each->next) {
        if (count == 1) {
            printf("%s\t%s\n", each->name, each->message);
        } else if (!strcmp(each->name, arguments[1])) {
            each->run();
            puts("ok");
        }
    }
}
