project('tally', 'c', default_options: ['c_std=gnu11', 'warning_level=3', 'werror=true', 'b_pie=true'])
cc = meson.get_compiler('c')

config = configuration_data()
config.set10('HAVE_SYS_MMAN_H', cc.has_header('sys/mman.h'))
config.set10('HAVE_INVENTED_H', cc.has_header('invented.h'))
config.set10('HAVE_STRNDUP', cc.has_function('strndup'))
config.set10('HAVE_INVENTED_FUNCTION', cc.has_function('invented_function'))
config.set('SIZEOF_LONG', cc.sizeof('long'))
configure_file(output: 'config.h', configuration: config)

assert(cc.get_supported_arguments('-Wshadow', '-Winvented', '-Wno-invented', '-finvented') == ['-Wshadow'])
assert(cc.get_supported_link_arguments('-Wl,-z,now', '-Wl,--invented', '-Wl,-z,invented') == ['-Wl,-z,now'])
assert(cc.has_function_attribute('visibility:hidden'))
assert(cc.get_define('EOF', prefix: '#include <stdio.h>') == '(-1)')
assert(cc.alignment('double') == 8)
assert(not cc.symbols_have_underscore_prefix())

tally = both_libraries('tally', 'tally.c', soversion: 2, gnu_symbol_visibility: 'hidden',
                       dependencies: cc.find_library('m'))
threads = dependency('threads')
test('shared', executable('check', 'check.c', link_with: tally.get_shared_lib(), dependencies: threads))
test('static', executable('check-static', 'check.c', link_with: tally.get_static_lib(), dependencies: threads))
