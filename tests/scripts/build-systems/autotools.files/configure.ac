AC_INIT([tally], [1.0])
AC_CONFIG_HEADERS([config.h])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT
AC_C_BIGENDIAN
AC_C_INLINE
AC_C_RESTRICT
AC_OPENMP
AC_CHECK_HEADERS([sys/mman.h invented.h])
AC_CHECK_FUNCS([strndup memcpy invented_function])
AC_CHECK_DECLS([strchr, invented_function])
AC_CHECK_MEMBERS([struct stat.st_mtim, struct stat.invented])
AC_CHECK_TYPES([ssize_t, invented_t])
AC_CHECK_SIZEOF([long])
AC_CHECK_ALIGNOF([long double])
AC_FUNC_ALLOCA
AC_SEARCH_LIBS([sqrt], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
