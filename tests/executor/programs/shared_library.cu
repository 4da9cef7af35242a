static __device__ int answer = 21;

static __global__ void double_answer() {
    answer *= 2;
}

extern "C" int answer_from_shared_library() {
    int result = 0;
    double_answer<<<1, 1>>>();
    cudaMemcpyFromSymbol(&result, answer, sizeof result);
    return result;
}
