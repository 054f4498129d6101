/* Starts a preloaded AddressSanitizer before all other libraries. If one of libnetcdf's dependencies starts
 * it from within newlocale(), the C library's lock on the locale stays taken, and the program hangs. */
void __asan_init(void);

__attribute__((constructor)) static void start(void) { __asan_init(); }
