/* _Noreturn (C17 7.23). */
#ifndef __RCC_STDNORETURN_H
#define __RCC_STDNORETURN_H

#define noreturn _Noreturn

#endif
