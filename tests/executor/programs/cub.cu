// CUB's device-wide reduction, on one block and on many.
#include "cases.h"

#include <cub/device/device_reduce.cuh>

template <typename T, typename Reduce> T reduce(int count, Reduce call) {
    T *values = zeroed_managed<T>(count), *result = on_device<T>(1);
    for (int index = 0; index < count; index++)
        values[index] = count - index;
    size_t bytes = 0;
    OK(call(nullptr, bytes, values, result, count));
    OK(call(on_device<char>(bytes), bytes, values, result, count));
    return fetch(result);
}

CASE(sums_and_minima) {
    auto sum = [](auto &&...arguments) { return cub::DeviceReduce::Sum(arguments...); };
    auto minimum = [](auto &&...arguments) { return cub::DeviceReduce::Min(arguments...); };
    for (int count : {1, 33, 1000, 100003}) {
        CHECK(reduce<double>(count, sum) == count * (count + 1.0) / 2);
        CHECK(reduce<int>(count, minimum) == 1);
    }
}
