# A header is passed over only if its guard encloses all of it and is still defined.
printf '/* licence */\n#ifndef A\n#define A\nwhole\n#endif\n' >whole.h
printf '#ifndef B\n#define B\n#endif\ntrailing\n' >trailing.h
printf 'leading\n#if !defined(C)\n#define C\n#endif\n' >leading.h
printf '#ifndef D\n#define D\n#else\notherwise\n#endif\n' >otherwise.h
printf '#if !defined E || 1\n#define E\nalways\n#endif\n' >always.h
printf '#pragma once\nonce\n' >once.h
ln -s once.h link.h
printf '#include "%s.h"\n' whole whole trailing trailing leading leading otherwise otherwise \
    always always once ./once link >main.c
printf '#undef A\n#include "whole.h"\n' >>main.c
same "$($CC -E -P main.c | xargs)" \
    'whole trailing trailing leading leading otherwise always always once whole'
