/* The answers of the probes, for the builds that have none. */
#define HAVE_STRNDUP 1
#define HAVE_SYS_MMAN_H 1
#define SIZEOF_LONG __SIZEOF_LONG__
