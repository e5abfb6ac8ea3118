// Read before each CUDA file: what nvcc offers and clang does not, and what old code uses and new toolkits lack.
#pragma once
#pragma clang system_header

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#undef __CUDACC__
#define __CUDACC__ 1
#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#endif

// libclang does not show the real attribute.
#undef __managed__
#define __managed__ __attribute__((device, annotate("managed")))

#undef CURAND_MTGP32_KERNEL_H

// As templates they give way to the user's own and to std's.
template <class A, class B> __host__ auto min(A a, B b) -> decltype(a * b);
template <class A, class B> __host__ auto max(A a, B b) -> decltype(a * b);
template <class T> __host__ T rsqrt(T);
template <class T> __host__ float rsqrtf(T);
template <class T> __host__ T sinpi(T);
template <class T> __host__ T cospi(T);
template <class T> __host__ T erfinv(T);
template <class T> __host__ T normcdf(T);

template <class T> __device__ T __ldca(const T *);
template <class T> __device__ T __ldcg(const T *);
template <class T> __device__ T __ldcs(const T *);
template <class T> __device__ T __ldcv(const T *);
template <class T> __device__ T __ldlu(const T *);
template <class T, class V> __device__ void __stcg(T *, V);
template <class T, class V> __device__ void __stcs(T *, V);
template <class T, class V> __device__ void __stwb(T *, V);
template <class T, class V> __device__ void __stwt(T *, V);

#if CUDA_VERSION >= 12000
template <class T, int Dimensions = 1, cudaTextureReadMode Mode = cudaReadModeElementType> struct texture;
struct textureReference {
    int normalized;
    cudaTextureFilterMode filterMode;
    cudaTextureAddressMode addressMode[3];
    cudaChannelFormatDesc channelDesc;
    int sRGB;
};
template <class T, int Dimensions, cudaTextureReadMode Mode> struct texture : textureReference {};
template <class T, int Dimensions = 1> struct surface {};

template <class T, int D, cudaTextureReadMode M, class... Place> __device__ T tex1Dfetch(texture<T, D, M>, Place...);
template <class T, int D, cudaTextureReadMode M, class... Place> __device__ T tex1D(texture<T, D, M>, Place...);
template <class T, int D, cudaTextureReadMode M, class... Place> __device__ T tex2D(texture<T, D, M>, Place...);
template <class T, int D, cudaTextureReadMode M, class... Place> __device__ T tex3D(texture<T, D, M>, Place...);

cudaError_t cudaBindTexture(size_t *offset, const textureReference &, const void *devPtr, size_t size = ~0U);
cudaError_t cudaBindTexture(size_t *offset, const textureReference &, const void *devPtr,
                            const cudaChannelFormatDesc &, size_t size = ~0U);
cudaError_t cudaBindTexture(size_t *offset, const textureReference *, const void *devPtr,
                            const cudaChannelFormatDesc *, size_t size = ~0U);
cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &, const void *devPtr, size_t width,
                              size_t height, size_t pitch);
cudaError_t cudaBindTexture2D(size_t *offset, const textureReference &, const void *devPtr,
                              const cudaChannelFormatDesc &, size_t width, size_t height, size_t pitch);
cudaError_t cudaBindTextureToArray(const textureReference &, cudaArray_const_t);
cudaError_t cudaBindTextureToArray(const textureReference &, cudaArray_const_t, const cudaChannelFormatDesc &);
cudaError_t cudaUnbindTexture(const textureReference &);
cudaError_t cudaUnbindTexture(const textureReference *);
#endif

#if CUDA_VERSION >= 13000
extern "C" {
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaThreadGetLimit(size_t *pValue, cudaLimit limit);
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache cacheConfig);
}
cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, int dstDevice, cudaStream_t stream = 0);
cudaError_t cudaMemAdvise(const void *devPtr, size_t count, cudaMemoryAdvise advice, int device);
CUresult cuCtxCreate(CUcontext *pctx, unsigned int flags, CUdevice dev);
#endif
