# The few things that the kernels need from the C compiler and that Cython cannot spell.

cdef extern from *:
    """
    #include <string.h>
    #if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && __GNUC__ >= 12
    #define lrlm_vectorised __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"))) void
    #elif defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
    #define lrlm_vectorised __attribute__((target_clones("avx512f", "avx2", "default"))) void
    #else
    #define lrlm_vectorised void
    #endif
    #if defined(__x86_64__)
    #define lrlm_float_mode() __builtin_ia32_stmxcsr()
    #define lrlm_set_float_mode(mode) __builtin_ia32_ldmxcsr(mode)
    #else
    #define lrlm_float_mode() 0
    #define lrlm_set_float_mode(mode) ((void)(mode))
    #endif
    #define lrlm_floats float *__restrict__
    #define lrlm_const_floats const float *__restrict__
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    """
    # As a return type: compile the function once per x86-64 vector width, and choose when the module loads.
    ctypedef void vectorised "lrlm_vectorised"
    # Pointers that overlap no other argument.
    ctypedef float* floats "lrlm_floats"
    ctypedef const float* const_floats "lrlm_const_floats"

    unsigned int float_mode "lrlm_float_mode"() noexcept nogil
    void set_float_mode "lrlm_set_float_mode"(unsigned int mode) noexcept nogil

    void prefetch "__builtin_prefetch"(const void* address) noexcept nogil
    int trailing_zeros "__builtin_ctzll"(unsigned long long value) noexcept nogil
    long atomic_add "__sync_fetch_and_add"(long* counter, long amount) noexcept nogil

    # Set by the build; see provenance.py.
    const char* SOURCE_DIGEST "LRLM_SOURCE_DIGEST"
