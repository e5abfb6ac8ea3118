// Bug: an operator that waits for its own kernel is recorded into a graph.
// lint-only
#include "ops.cuh"

template <typename Work> cudaGraph_t record(cudaStream_t stream, Work work) {
  cudaGraph_t graph;
  GPU_TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  work();
  GPU_TRY(cudaStreamEndCapture(stream, &graph));
  return graph;
}

int main() {
  const int count = 1000;
  float *activations;
  cudaStream_t stream;
  GPU_TRY(cudaStreamCreate(&stream));
  GPU_TRY(cudaMalloc(&activations, count * sizeof(float)));
  GPU_TRY(cudaMemsetAsync(activations, 0, count * sizeof(float), stream));
  auto forward = [&] { add_bias(activations, count, 0.5f, stream); };
  forward();
  cudaGraph_t graph = record(stream, forward);
  cudaGraphExec_t replay;
  GPU_TRY(cudaGraphInstantiate(&replay, graph, 0));
  GPU_TRY(cudaGraphLaunch(replay, stream));
  GPU_TRY(cudaStreamSynchronize(stream));
  GPU_TRY(cudaGraphExecDestroy(replay));
  GPU_TRY(cudaGraphDestroy(graph));
  GPU_TRY(cudaFree(activations));
  GPU_TRY(cudaStreamDestroy(stream));
  return 0;
}
