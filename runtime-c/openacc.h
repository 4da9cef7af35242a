/* The library routines of OpenACC 3.3. docs/directives.md describes how they behave on each target. */
#ifndef TDP_OPENACC_H
#define TDP_OPENACC_H
#pragma GCC system_header

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The values are gcc's, for objects that were compiled with its header. */
typedef enum {
  acc_device_current = -1,
  acc_device_none = 0,
  acc_device_default = 1,
  acc_device_host = 2,
  acc_device_not_host = 4,
  acc_device_nvidia = 5,
  acc_device_radeon = 8
} acc_device_t;

typedef enum {
  acc_property_memory = 1,
  acc_property_free_memory = 2,
  acc_property_shared_memory_support = 3,
  acc_property_name = 0x10001,
  acc_property_vendor = 0x10002,
  acc_property_driver = 0x10003
} acc_device_property_t;

enum { acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3 };

/* Gives a routine a symbol of its own, so that libgomp's cannot win. */
#ifndef TDP_ACC_LABEL
#define TDP_ACC_LABEL(name) __asm__("tdp_" #name)
#endif

/* Devices. A type that the program was not built for has no devices, and a request for it is ignored. */
int acc_get_num_devices(acc_device_t) TDP_ACC_LABEL(acc_get_num_devices);
void acc_set_device_type(acc_device_t) TDP_ACC_LABEL(acc_set_device_type);
acc_device_t acc_get_device_type(void) TDP_ACC_LABEL(acc_get_device_type);
void acc_set_device_num(int, acc_device_t) TDP_ACC_LABEL(acc_set_device_num);
int acc_get_device_num(acc_device_t) TDP_ACC_LABEL(acc_get_device_num);
size_t acc_get_property(int, acc_device_t, acc_device_property_t) TDP_ACC_LABEL(acc_get_property);
const char *acc_get_property_string(int, acc_device_t, acc_device_property_t) TDP_ACC_LABEL(acc_get_property_string);
void acc_init(acc_device_t) TDP_ACC_LABEL(acc_init);
void acc_init_device(int, acc_device_t) TDP_ACC_LABEL(acc_init_device);
void acc_shutdown(acc_device_t) TDP_ACC_LABEL(acc_shutdown);
void acc_shutdown_device(int, acc_device_t) TDP_ACC_LABEL(acc_shutdown_device);
int acc_on_device(acc_device_t) TDP_ACC_LABEL(acc_on_device);

/* Queues. The awaited queue comes first, then the queue that waits, then the device's number. */
int acc_async_test(int) TDP_ACC_LABEL(acc_async_test);
int acc_async_test_device(int, int) TDP_ACC_LABEL(acc_async_test_device);
int acc_async_test_all(void) TDP_ACC_LABEL(acc_async_test_all);
int acc_async_test_all_device(int) TDP_ACC_LABEL(acc_async_test_all_device);
void acc_wait(int) TDP_ACC_LABEL(acc_wait);
void acc_wait_device(int, int) TDP_ACC_LABEL(acc_wait_device);
void acc_wait_async(int, int) TDP_ACC_LABEL(acc_wait_async);
void acc_wait_device_async(int, int, int) TDP_ACC_LABEL(acc_wait_device_async);
void acc_wait_all(void) TDP_ACC_LABEL(acc_wait_all);
void acc_wait_all_device(int) TDP_ACC_LABEL(acc_wait_all_device);
void acc_wait_all_async(int) TDP_ACC_LABEL(acc_wait_all_async);
void acc_wait_all_device_async(int, int) TDP_ACC_LABEL(acc_wait_all_device_async);
int acc_wait_any(int, int[]) TDP_ACC_LABEL(acc_wait_any);
int acc_wait_any_device(int, int[], int) TDP_ACC_LABEL(acc_wait_any_device);
int acc_get_default_async(void) TDP_ACC_LABEL(acc_get_default_async);
void acc_set_default_async(int) TDP_ACC_LABEL(acc_set_default_async);

/* Device memory that the program manages. A copy's destination comes first. */
void *acc_malloc(size_t) TDP_ACC_LABEL(acc_malloc);
void acc_free(void *) TDP_ACC_LABEL(acc_free);
void acc_map_data(void *, void *, size_t) TDP_ACC_LABEL(acc_map_data);
void acc_unmap_data(void *) TDP_ACC_LABEL(acc_unmap_data);
void acc_memcpy_to_device(void *, void *, size_t) TDP_ACC_LABEL(acc_memcpy_to_device);
void acc_memcpy_to_device_async(void *, void *, size_t, int) TDP_ACC_LABEL(acc_memcpy_to_device_async);
void acc_memcpy_from_device(void *, void *, size_t) TDP_ACC_LABEL(acc_memcpy_from_device);
void acc_memcpy_from_device_async(void *, void *, size_t, int) TDP_ACC_LABEL(acc_memcpy_from_device_async);
void acc_memcpy_device(void *, void *, size_t) TDP_ACC_LABEL(acc_memcpy_device);
void acc_memcpy_device_async(void *, void *, size_t, int) TDP_ACC_LABEL(acc_memcpy_device_async);
void acc_memcpy_d2d(void *, void *, size_t, int, int) TDP_ACC_LABEL(acc_memcpy_d2d);
void acc_memcpy_d2d_async(void *, void *, size_t, int, int, int) TDP_ACC_LABEL(acc_memcpy_d2d_async);

/* Data clauses, on a host address and a number of bytes. */
void *acc_copyin(void *, size_t) TDP_ACC_LABEL(acc_copyin);
void acc_copyin_async(void *, size_t, int) TDP_ACC_LABEL(acc_copyin_async);
void *acc_create(void *, size_t) TDP_ACC_LABEL(acc_create);
void acc_create_async(void *, size_t, int) TDP_ACC_LABEL(acc_create_async);
void acc_copyout(void *, size_t) TDP_ACC_LABEL(acc_copyout);
void acc_copyout_async(void *, size_t, int) TDP_ACC_LABEL(acc_copyout_async);
void acc_copyout_finalize(void *, size_t) TDP_ACC_LABEL(acc_copyout_finalize);
void acc_copyout_finalize_async(void *, size_t, int) TDP_ACC_LABEL(acc_copyout_finalize_async);
void acc_delete(void *, size_t) TDP_ACC_LABEL(acc_delete);
void acc_delete_async(void *, size_t, int) TDP_ACC_LABEL(acc_delete_async);
void acc_delete_finalize(void *, size_t) TDP_ACC_LABEL(acc_delete_finalize);
void acc_delete_finalize_async(void *, size_t, int) TDP_ACC_LABEL(acc_delete_finalize_async);
void acc_update_device(void *, size_t) TDP_ACC_LABEL(acc_update_device);
void acc_update_device_async(void *, size_t, int) TDP_ACC_LABEL(acc_update_device_async);
void acc_update_self(void *, size_t) TDP_ACC_LABEL(acc_update_self);
void acc_update_self_async(void *, size_t, int) TDP_ACC_LABEL(acc_update_self_async);
int acc_is_present(void *, size_t) TDP_ACC_LABEL(acc_is_present);
void *acc_deviceptr(void *) TDP_ACC_LABEL(acc_deviceptr);
void *acc_hostptr(void *) TDP_ACC_LABEL(acc_hostptr);

/* Pointers in data that is present, by their host addresses. */
void acc_attach(void **) TDP_ACC_LABEL(acc_attach);
void acc_attach_async(void **, int) TDP_ACC_LABEL(acc_attach_async);
void acc_detach(void **) TDP_ACC_LABEL(acc_detach);
void acc_detach_async(void **, int) TDP_ACC_LABEL(acc_detach_async);
void acc_detach_finalize(void **) TDP_ACC_LABEL(acc_detach_finalize);
void acc_detach_finalize_async(void **, int) TDP_ACC_LABEL(acc_detach_finalize_async);

/* Older names. */
void *acc_pcopyin(void *, size_t) TDP_ACC_LABEL(acc_pcopyin);
void *acc_present_or_copyin(void *, size_t) TDP_ACC_LABEL(acc_present_or_copyin);
void *acc_pcreate(void *, size_t) TDP_ACC_LABEL(acc_pcreate);
void *acc_present_or_create(void *, size_t) TDP_ACC_LABEL(acc_present_or_create);
void acc_update_host(void *, size_t) TDP_ACC_LABEL(acc_update_host);
void acc_update_host_async(void *, size_t, int) TDP_ACC_LABEL(acc_update_host_async);
void acc_async_wait(int) TDP_ACC_LABEL(acc_async_wait);
void acc_async_wait_all(void) TDP_ACC_LABEL(acc_async_wait_all);

/* Tells the next call of that routine its place, for messages. */
void tdp_note_call(const char *, const char *, int);

#ifdef __cplusplus
}
#elif !defined __TARGETDP_RUNTIME__
/* The routines that can fail. Programs give acc_attach the address of any pointer, with no cast. */
#define TDP_ACC_CALL(name, ...) (tdp_note_call(#name, __FILE__, __LINE__), name(__VA_ARGS__))
#define acc_set_device_type(...) TDP_ACC_CALL(acc_set_device_type, __VA_ARGS__)
#define acc_set_device_num(...) TDP_ACC_CALL(acc_set_device_num, __VA_ARGS__)
#define acc_init(...) TDP_ACC_CALL(acc_init, __VA_ARGS__)
#define acc_init_device(...) TDP_ACC_CALL(acc_init_device, __VA_ARGS__)
#define acc_shutdown(...) TDP_ACC_CALL(acc_shutdown, __VA_ARGS__)
#define acc_shutdown_device(...) TDP_ACC_CALL(acc_shutdown_device, __VA_ARGS__)
#define acc_malloc(...) TDP_ACC_CALL(acc_malloc, __VA_ARGS__)
#define acc_free(...) TDP_ACC_CALL(acc_free, __VA_ARGS__)
#define acc_map_data(...) TDP_ACC_CALL(acc_map_data, __VA_ARGS__)
#define acc_unmap_data(...) TDP_ACC_CALL(acc_unmap_data, __VA_ARGS__)
#define acc_memcpy_to_device(...) TDP_ACC_CALL(acc_memcpy_to_device, __VA_ARGS__)
#define acc_memcpy_to_device_async(...) TDP_ACC_CALL(acc_memcpy_to_device_async, __VA_ARGS__)
#define acc_memcpy_from_device(...) TDP_ACC_CALL(acc_memcpy_from_device, __VA_ARGS__)
#define acc_memcpy_from_device_async(...) TDP_ACC_CALL(acc_memcpy_from_device_async, __VA_ARGS__)
#define acc_memcpy_device(...) TDP_ACC_CALL(acc_memcpy_device, __VA_ARGS__)
#define acc_memcpy_device_async(...) TDP_ACC_CALL(acc_memcpy_device_async, __VA_ARGS__)
#define acc_memcpy_d2d(...) TDP_ACC_CALL(acc_memcpy_d2d, __VA_ARGS__)
#define acc_memcpy_d2d_async(...) TDP_ACC_CALL(acc_memcpy_d2d_async, __VA_ARGS__)
#define acc_copyin(...) TDP_ACC_CALL(acc_copyin, __VA_ARGS__)
#define acc_copyin_async(...) TDP_ACC_CALL(acc_copyin_async, __VA_ARGS__)
#define acc_create(...) TDP_ACC_CALL(acc_create, __VA_ARGS__)
#define acc_create_async(...) TDP_ACC_CALL(acc_create_async, __VA_ARGS__)
#define acc_copyout(...) TDP_ACC_CALL(acc_copyout, __VA_ARGS__)
#define acc_copyout_async(...) TDP_ACC_CALL(acc_copyout_async, __VA_ARGS__)
#define acc_copyout_finalize(...) TDP_ACC_CALL(acc_copyout_finalize, __VA_ARGS__)
#define acc_copyout_finalize_async(...) TDP_ACC_CALL(acc_copyout_finalize_async, __VA_ARGS__)
#define acc_delete(...) TDP_ACC_CALL(acc_delete, __VA_ARGS__)
#define acc_delete_async(...) TDP_ACC_CALL(acc_delete_async, __VA_ARGS__)
#define acc_delete_finalize(...) TDP_ACC_CALL(acc_delete_finalize, __VA_ARGS__)
#define acc_delete_finalize_async(...) TDP_ACC_CALL(acc_delete_finalize_async, __VA_ARGS__)
#define acc_update_device(...) TDP_ACC_CALL(acc_update_device, __VA_ARGS__)
#define acc_update_device_async(...) TDP_ACC_CALL(acc_update_device_async, __VA_ARGS__)
#define acc_update_self(...) TDP_ACC_CALL(acc_update_self, __VA_ARGS__)
#define acc_update_self_async(...) TDP_ACC_CALL(acc_update_self_async, __VA_ARGS__)
#define acc_attach(pointer) TDP_ACC_CALL(acc_attach, (void **)(pointer))
#define acc_attach_async(pointer, queue) TDP_ACC_CALL(acc_attach_async, (void **)(pointer), queue)
#define acc_detach(pointer) TDP_ACC_CALL(acc_detach, (void **)(pointer))
#define acc_detach_async(pointer, queue) TDP_ACC_CALL(acc_detach_async, (void **)(pointer), queue)
#define acc_detach_finalize(pointer) TDP_ACC_CALL(acc_detach_finalize, (void **)(pointer))
#define acc_detach_finalize_async(pointer, queue) TDP_ACC_CALL(acc_detach_finalize_async, (void **)(pointer), queue)
#define acc_pcopyin(...) TDP_ACC_CALL(acc_pcopyin, __VA_ARGS__)
#define acc_present_or_copyin(...) TDP_ACC_CALL(acc_present_or_copyin, __VA_ARGS__)
#define acc_pcreate(...) TDP_ACC_CALL(acc_pcreate, __VA_ARGS__)
#define acc_present_or_create(...) TDP_ACC_CALL(acc_present_or_create, __VA_ARGS__)
#define acc_update_host(...) TDP_ACC_CALL(acc_update_host, __VA_ARGS__)
#define acc_update_host_async(...) TDP_ACC_CALL(acc_update_host_async, __VA_ARGS__)
#endif

#endif
