ACLOCAL_AMFLAGS = -I m4

lib_LTLIBRARIES = libtally.la
libtally_la_SOURCES = tally.c tally.h
libtally_la_LDFLAGS = -version-info 3:0:1 -no-undefined -export-symbols-regex '^tally_(add|root|long_size)$$'

bin_PROGRAMS = check-tally
check_tally_SOURCES = check.c
check_tally_LDADD = libtally.la
TESTS = check-tally
