# Makes the Rust core one object file, ${core}, which shows only the library's interface.
#
# Rust's archive also defines routines of the compiler's own, such as complex division. A model that linked those in
# place of its compiler's could get other answers.
if(LAGGARD_CORE_DIR)
  get_filename_component(archive ${LAGGARD_CORE_DIR}/liblaggard_timers.a ABSOLUTE)
else()
  find_program(CARGO cargo REQUIRED)
  set(archive ${PROJECT_BINARY_DIR}/cargo/release/liblaggard_timers.a)
  add_custom_command(OUTPUT ${archive} USES_TERMINAL WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND ${CARGO} build --release --locked --package laggard-timers --target-dir ${PROJECT_BINARY_DIR}/cargo)
endif()

# Compiler wrappers name other linkers and tools, which may lack these options.
find_program(GNU_LD NAMES ld.bfd ld REQUIRED)
find_program(GNU_OBJCOPY objcopy REQUIRED)
list(TRANSFORM replaced REPLACE ".+" "--redefine-sym=\\0=laggard_core_\\0" OUTPUT_VARIABLE renamings)
set(core ${PROJECT_BINARY_DIR}/laggard_core.o)
add_custom_command(OUTPUT ${core} DEPENDS ${archive} VERBATIM
  COMMAND ${GNU_LD} --relocatable --force-group-allocation --whole-archive ${archive} -o whole.o
  COMMAND ${GNU_OBJCOPY} --strip-debug --remove-section=.llvmbc --remove-section=.llvmcmd ${renamings} --wildcard
    --keep-global-symbol=GPTL* --keep-global-symbol=gptl* --keep-global-symbol=laggard_* whole.o ${core})
add_custom_target(core_object DEPENDS ${core})
