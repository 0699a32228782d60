require "mkmf"

# mkmf ignores the environment's CC unless it is told to use it.
RbConfig::MAKEFILE_CONFIG["CC"] = RbConfig::CONFIG["CC"] = ENV.fetch("CC")
have_library("m", "sqrt") or abort
%w[sys/mman.h invented.h].each { |name| have_header(name) }
%w[strndup invented_function].each { |name| have_func(name) }
check_sizeof("long")
create_header("config.h")
$srcs = %w[module.c tally.c]
create_makefile("tally")
