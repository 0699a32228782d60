CFLAGS = -g -O2 -Wall -Werror -MMD -MP
LDLIBS = -lm -pthread
ARFLAGS = rcs

check: check.o libtally.a

libtally.a: tally.o
	$(AR) $(ARFLAGS) $@ $^

-include *.d
