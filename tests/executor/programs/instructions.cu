// Single instructions, against values worked out from the PTX manual. Inline PTX is opaque to
// nvcc's optimiser, so each reaches the executor as written.
#include "cases.h"

#include <assert.h>

__device__ __noinline__ void compare(uint64_t actual, uint64_t expected, const char *instruction) {
    if (actual != expected)
        printf("%s gave %#llx, not %#llx\n", instruction, (long long)actual, (long long)expected);
    assert(actual == expected);
}

#define GIVES(type, constraint, expected, text)   \
    {                                             \
        type result;                              \
        asm volatile(text : constraint(result));  \
        compare(result, (type)(expected), text);  \
    }
#define GIVES16(expected, text) GIVES(uint16_t, "=h", expected, text ";")
#define GIVES32(expected, text) GIVES(uint32_t, "=r", expected, text ";")
#define GIVES64(expected, text) GIVES(uint64_t, "=l", expected, text ";")
#define HOLDS(expected, text) GIVES(uint32_t, "=r", expected, "{ .reg .pred p, q; " text "; selp.u32 %0, 1, 0, p; }")
#define INSTRUCTIONS(name)           \
    __global__ void name();          \
    CASE(name) {                     \
        name<<<1, 1>>>();            \
        finish();                    \
    }                                \
    __global__ void name()

#define ONE "0f3F800000"
#define MINUS_ONE "0fBF800000"
#define THREE "0f40400000"
#define TINY "0f30800000" // 2^-30
#define SUBNORMAL "0f00000001"
#define NAN32 "0f7FC00000"
#define ONE64 "0d3FF0000000000000"
#define NAN64 "0d7FF8000000000000"

INSTRUCTIONS(integer_arithmetic) {
    GIVES32(0x80000000, "add.s32 %0, 0x7fffffff, 1")
    GIVES32(0x7fffffff, "add.sat.s32 %0, 0x7fffffff, 1")
    GIVES32(0x80000000, "sub.sat.s32 %0, -2147483647, 5")
    GIVES16(1, "mul.lo.u16 %0, 0xffff, 0xffff")
    GIVES16(0xfffe, "mul.hi.u16 %0, 0xffff, 0xffff")
    GIVES32(0xfffe0001, "mul.wide.u16 %0, 0xffff, 0xffff")
    GIVES32(-1, "mul.hi.s32 %0, -2, 3")
    GIVES32(2, "mul.hi.u32 %0, -2, 3")
    GIVES64(-6, "mul.wide.s32 %0, -2, 3")
    GIVES64(0x2fffffffa, "mul.wide.u32 %0, -2, 3")
    GIVES64(-2, "mul.hi.u64 %0, -1, -1")
    GIVES64(-1, "mul.hi.s64 %0, -1, 1")
    GIVES64(4, "mad.wide.s32 %0, -2, 3, 10")
    GIVES32(12, "mad.hi.u32 %0, -2, 3, 10")
    GIVES32(-3, "mul24.lo.s32 %0, 0x1ffffff, 3")
    GIVES32(0xfffffe00, "mul24.hi.u32 %0, 0xffffff, 0xffffff")
    GIVES32(17, "sad.s32 %0, -3, 4, 10")
    GIVES32(-2, "div.s32 %0, -7, 3")
    GIVES32(-1, "rem.s32 %0, -7, 3")
    GIVES32(0x80000000, "abs.s32 %0, 0x80000000")
    GIVES32(-1, "min.s32 %0, -1, 1")
    GIVES32(1, "min.u32 %0, -1, 1")
    GIVES16(1, "max.s16 %0, -1, 1")
}

INSTRUCTIONS(carry_chains) {
    GIVES32(8, "add.cc.u32 %0, -1, 1; addc.u32 %0, 3, 4")
    GIVES32(7, "add.cc.s32 %0, 0x7fffffff, 1; addc.u32 %0, 3, 4")
    GIVES64(1, "add.cc.u64 %0, -1, 1; addc.cc.u64 %0, -1, 0; addc.u64 %0, 0, 0")
    GIVES32(4, "sub.cc.u32 %0, 0, 1; subc.u32 %0, 7, 2")
    GIVES64(-1, "sub.cc.u64 %0, 0, 1; subc.cc.u64 %0, 5, 5; subc.u64 %0, 0, 0")
    GIVES32(1, "sub.cc.u32 %0, 5, 3; addc.u32 %0, 0, 0")
    GIVES32(-1, "mad.lo.cc.u32 %0, -1, -1, -1; madc.hi.u32 %0, -1, -1, 0")
}

INSTRUCTIONS(bit_manipulation) {
    GIVES32(0, "shl.b32 %0, 1, 32")
    GIVES64(0, "shr.u64 %0, -1, 64")
    GIVES32(-1, "shr.s32 %0, -8, 100")
    GIVES16(0xfffc, "shr.s16 %0, 0xfff0, 2")
    GIVES32(0x23456789, "shf.l.wrap.b32 %0, 0x9abcdef0, 0x12345678, 36")
    GIVES32(0x12345678, "shf.r.clamp.b32 %0, 0x9abcdef0, 0x12345678, 36")
    GIVES32(0x9a, "bfe.u32 %0, 0x9a00, 8, 8")
    GIVES32(0xffffff9a, "bfe.s32 %0, 0x9a00, 8, 8")
    GIVES32(-8, "bfe.s32 %0, 0x80000000, 28, 8")
    GIVES32(0, "bfe.s32 %0, -1, 4, 0")
    GIVES64(-1, "bfe.s64 %0, -5, 70, 3")
    GIVES32(0x12ab5678, "bfi.b32 %0, 0xfab, 0x12345678, 16, 8")
    GIVES64(0xb000000000000000, "bfi.b64 %0, 0xab, 0, 60, 8")
    GIVES32(0x1f0, "bmsk.clamp.b32 %0, 4, 5")
    GIVES32(-6, "szext.clamp.s32 %0, 0x1a, 4")
    GIVES32(0x88114400, "prmt.b32 %0, 0x44332211, 0x88776655, 0x7038")
    GIVES32(0xff, "prmt.b32 %0, 0, 0x88776655, 0x000f")
    GIVES32(0xca, "lop3.b32 %0, 0xf0, 0xcc, 0xaa, 0xca")
    GIVES32(32, "clz.b32 %0, 0")
    GIVES32(31, "clz.b64 %0, 0x100000000")
    GIVES32(64, "popc.b64 %0, -1")
    GIVES32(0xd0000000, "brev.b32 %0, 11")
    GIVES32(-1, "bfind.s32 %0, -1")
    GIVES32(2, "bfind.s32 %0, -8")
    GIVES32(27, "bfind.shiftamt.u32 %0, 16")
    GIVES32(1, "cnot.b32 %0, 0")
    GIVES(uint32_t, "=r", 0x10002, "{ .reg .b16 a, b; mov.b32 {a, b}, 0x20001; mov.b32 %0, {b, a}; }")
}

INSTRUCTIONS(rounding_modes) {
    GIVES32(0x3f800000, "add.rn.f32 %0, " ONE ", " TINY)
    GIVES32(0x3f800001, "add.rp.f32 %0, " ONE ", " TINY)
    GIVES32(0x3f7fffff, "sub.rz.f32 %0, " ONE ", " TINY)
    GIVES32(0xbf800001, "sub.rm.f32 %0, " MINUS_ONE ", " TINY)
    GIVES32(0x3eaaaaab, "div.rn.f32 %0, " ONE ", " THREE)
    GIVES32(0x3eaaaaaa, "rcp.rz.f32 %0, " THREE)
    GIVES32(0x3fb504f4, "sqrt.rp.f32 %0, 0f40000000")
    GIVES32(0x3f800001, "fma.rp.f32 %0, " TINY ", " TINY ", " ONE)
    GIVES64(0x3fd5555555555556, "div.rp.f64 %0, " ONE64 ", 0d4008000000000000")
    GIVES64(0x3ff6a09e667f3bcc, "sqrt.rm.f64 %0, 0d4000000000000000")
    GIVES64(0x3ff0000000000003, "mul.rp.f64 %0, 0d3FF0000000000001, 0d3FF0000000000001")
    GIVES64(0x3970000000000000, "fma.rn.f64 %0, 0d3FF0000000000001, 0d3FF0000000000001, 0dBFF0000000000002")
    GIVES64(0, "mul.rn.f64 %0, 0d3FF0000000000001, 0d3FF0000000000001; add.rn.f64 %0, %0, 0dBFF0000000000002")
}

INSTRUCTIONS(special_values) {
    GIVES32(2, "add.f32 %0, " SUBNORMAL ", " SUBNORMAL)
    GIVES32(0, "add.ftz.f32 %0, " SUBNORMAL ", " SUBNORMAL)
    GIVES32(0x80000000, "mul.ftz.f32 %0, 0f80800000, 0f3F000000")
    GIVES32(0x3f800000, "add.sat.f32 %0, " ONE ", " ONE)
    GIVES32(0, "mul.sat.f32 %0, " NAN32 ", " ONE)
    GIVES32(0x7fffffff, "sub.f32 %0, 0f7F800000, 0f7F800000")
    GIVES32(0x3f800000, "min.f32 %0, " NAN32 ", " ONE)
    GIVES64(0x3ff0000000000000, "max.f64 %0, " ONE64 ", " NAN64)
    GIVES32(0x80000000, "min.f32 %0, 0f00000000, 0f80000000")
    GIVES32(0, "max.f32 %0, 0f80000000, 0f00000000")
#if __CUDA_ARCH__ >= 800
    GIVES32(0x7fffffff, "max.NaN.f32 %0, " NAN32 ", " ONE)
#endif
    GIVES32(0xc0400000, "copysign.f32 %0, " MINUS_ONE ", " THREE)
    GIVES32(0x80000000, "neg.f32 %0, 0f00000000")
    GIVES32(0x41000000, "ex2.approx.f32 %0, " THREE)
    GIVES32(0xff800000, "lg2.approx.ftz.f32 %0, " SUBNORMAL)
    GIVES32(0, "div.approx.f32 %0, 0f7F000000, 0f7F000000")
    GIVES64(0x3fd5555500000000, "rcp.approx.ftz.f64 %0, 0d40080000FFFFFFFF")
}

INSTRUCTIONS(comparisons) {
    HOLDS(0, "setp.ne.f32 p, " NAN32 ", " ONE)
    HOLDS(1, "setp.neu.f32 p, " NAN32 ", " ONE)
    HOLDS(1, "setp.equ.f32 p, " NAN32 ", " ONE)
    HOLDS(0, "setp.ge.f64 p, " NAN64 ", " ONE64)
    HOLDS(1, "setp.geu.f64 p, " NAN64 ", " ONE64)
    HOLDS(0, "setp.ltu.f32 p, " ONE ", " ONE)
    HOLDS(1, "setp.leu.f32 p, " ONE ", " ONE)
    HOLDS(0, "setp.gtu.f32 p, " ONE ", " ONE)
    HOLDS(1, "setp.nan.f32 p, " ONE ", " NAN32)
    HOLDS(0, "setp.num.f32 p, " ONE ", " NAN32)
    HOLDS(1, "setp.eq.ftz.f32 p, " SUBNORMAL ", 0f00000000")
    HOLDS(1, "setp.lt.s16 p, -1, 1")
    HOLDS(1, "setp.hi.u32 p, -1, 1")
    HOLDS(0, "setp.lt.s32 q|p, 1, 2")
    HOLDS(0, "setp.eq.s32 q, 1, 1; setp.lt.and.s32 p, 1, 2, !q")
    HOLDS(1, "setp.eq.s32 q, 1, 0; not.pred p, q")
    HOLDS(1, "testp.subnormal.f32 p, " SUBNORMAL)
    HOLDS(0, "testp.finite.f64 p, " NAN64)
    GIVES32(-1, "set.lt.u32.s32 %0, -1, 0")
    GIVES32(0x3f800000, "set.lt.f32.s32 %0, -1, 0")
    GIVES32(5, "slct.u32.f32 %0, 5, 6, 0f80000000")
}

INSTRUCTIONS(conversions) {
    GIVES32(2, "cvt.rni.s32.f32 %0, 0f40200000") // 2.5
    GIVES32(3, "cvt.rpi.s32.f32 %0, 0f40200000")
    GIVES32(-3, "cvt.rmi.s32.f32 %0, 0fC0200000")
    GIVES32(-2, "cvt.rzi.s32.f32 %0, 0fC0200000")
    GIVES32(0, "cvt.rzi.u32.f32 %0, 0fC0200000")
    GIVES32(0x7fffffff, "cvt.rzi.s32.f32 %0, 0f4F000000")
    GIVES64(0x8000000000000000, "cvt.rzi.s64.f32 %0, 0fFF800000")
    GIVES64(0xc000000000000000, "cvt.rzi.u64.f64 %0, 0d43E8000000000000")
    GIVES64(-1, "cvt.rzi.u64.f64 %0, 0d43F0000000000000")
    GIVES32(0, "cvt.rzi.s32.f32 %0, " NAN32)
    GIVES32(0x80000000, "cvt.rzi.s32.f64 %0, " NAN64)
    GIVES32(1, "cvt.rpi.s32.f32 %0, " SUBNORMAL)
    GIVES32(0, "cvt.rpi.ftz.s32.f32 %0, " SUBNORMAL)
    GIVES32(0x40000000, "cvt.rni.f32.f32 %0, 0f40200000")
    GIVES32(0x3f800000, "cvt.sat.f32.f32 %0, " THREE)
    GIVES32(0x3f800001, "cvt.rp.f32.f64 %0, 0d3FF0000000000001")
    GIVES32(0x5f800000, "cvt.rn.f32.u64 %0, 0xffffffffffffffff")
    GIVES32(0x5f7fffff, "cvt.rz.f32.u64 %0, 0xffffffffffffffff")
    GIVES64(0x4340000000000001, "cvt.rp.f64.s64 %0, 0x20000000000001")
    GIVES32(-128, "mov.u32 %0, 0x180; cvt.s32.s8 %0, %0")
    GIVES32(127, "cvt.sat.s8.s32 %0, 300")
    GIVES32(0, "cvt.sat.u32.s32 %0, -5")
    GIVES64(-5, "cvt.u64.s32 %0, -5")
}

INSTRUCTIONS(indexed_branch) {
    GIVES(uint32_t, "=r", 20,
          "{ .reg .u32 i; mov.u32 i, 1; mov.u32 %0, 20; table: .branchtargets first, second;"
          "brx.idx i, table; first: mov.u32 %0, 10; second: }")
}
