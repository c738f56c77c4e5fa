# Makes of the static library that Cargo builds one that defines only the functions of posigram.h:
#
#     cmake -DRAW=in.a -DSEALED=out.a -DRUST_TARGET=... -DLD=ld -DOBJCOPY=objcopy -DAR=ar -P seal.cmake
#
# Cargo's also exports memcpy, sqrtf and many more, and a linker that meets it first takes those in
# place of the program's own. This works on ELF files, with the binutils of GNU or LLVM.
cmake_minimum_required(VERSION 3.20)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../../include/posigram.h functions
  REGEX "^[A-Za-z][A-Za-z0-9_ *]*posigram_[a-z0-9_]+\\(")
string(REGEX MATCHALL "posigram_[a-z0-9_]+\\(" functions "${functions}")
list(TRANSFORM functions REPLACE "(.+)\\(" "--undefined=\\1")

if(RUST_TARGET MATCHES "^riscv32")
  set(emulation -m elf32lriscv)
endif()
# Nothing unwinds on a device. These tables would link libgcc's unwinder, and the note makes a linker
# warn of every other object, which has none.
if(RUST_TARGET MATCHES "-none")
  set(needless -R .ARM.exidx* -R .ARM.extab* -R .eh_frame -R .note.GNU-stack)
endif()

cmake_path(GET SEALED PARENT_PATH folder)
file(MAKE_DIRECTORY ${folder})
set(object ${folder}/posigram.o)
# Sections stay apart, so that a program's own --gc-sections can still drop each.
run(${LD} ${emulation} -r --gc-sections --unique --force-group-allocation -z noexecstack
  ${functions} ${RAW} -o ${object})
run(${OBJCOPY} -R .llvmbc -R .llvmcmd ${needless} --wildcard --keep-global-symbol=posigram_* ${object})
# Only now is it known which names nothing refers to any more.
run(${OBJCOPY} --strip-debug --wildcard --strip-unneeded-symbol=__aeabi_unwind_* ${object})
file(REMOVE ${SEALED})
run(${AR} rcsD ${SEALED} ${object})
file(REMOVE ${object})
