// Bug: a server warms the GPU up and then forks the workers that use it.
// lint-only
#include <sys/wait.h>
#include <unistd.h>
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>

inline void must(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorName(status));
  abort();
}

static void warm_up() { must(cudaFree(nullptr)); }

static int serve(int worker) {
  void *arena = nullptr;
  must(cudaMalloc(&arena, 1 << 20));  // expect: call-after-fork
  printf("worker %d ready\n", worker);
  must(cudaFree(arena));
  return 0;
}

static pid_t spawn(int (*entry)(int), int worker) {
  const pid_t pid = fork();
  switch (pid) {
    case -1: perror("fork"); exit(1);
    case 0: exit(entry(worker));
    default: return pid;
  }
}

int main() {
  warm_up();
  pid_t workers[2];
  for (int i = 0; i < 2; ++i) workers[i] = spawn(serve, i);
  int failed = 0;
  for (pid_t pid : workers) {
    int status = 0;
    failed |= waitpid(pid, &status, 0) < 0 || status != 0;
  }
  return failed;
}
